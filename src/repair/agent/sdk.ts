import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { DefectError } from '../../core/defect.ts';
import { packagePath } from '../../host/installation.ts';

const SDK = '@anthropic-ai/claude-agent-sdk';

export interface SDKBlock {
  type: string;
  id?: string;
  name?: string;
  input?: Record<string, unknown>;
  text?: string;
  thinking?: string;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

/** The fields that Looksee reads of the SDK's messages. Its own types are not there when it is not installed. */
export interface SDKMessage {
  type: string;
  subtype?: string;
  session_id?: string;
  message?: { id?: string; model?: string; content?: string | SDKBlock[]; usage?: Record<string, unknown> };
  tool_use_result?: { file?: { numLines?: number }; originalFile?: string | null };
  is_error?: boolean;
  result?: string;
  errors?: string[];
  total_cost_usd?: number;
  error_status?: number | null;
}

export type SDKQuery = (call: { prompt: AsyncIterable<unknown>; options: object }) => AsyncIterable<SDKMessage>;

/** The SDK's `query`, from the user's project or from beside Looksee. */
export async function loadSdk(folders: string[]): Promise<SDKQuery> {
  for (const folder of [...folders, packagePath()]) {
    let file: string;
    try {
      file = createRequire(path.join(folder, 'package.json')).resolve(SDK);
    } catch {
      continue;
    }
    return (await import(pathToFileURL(file).href)).query;
  }
  const message = 'The fixing agent needs the Claude Agent SDK, which is not installed.';
  throw new DefectError('agent_unavailable', message, `Run \`npm install --save-dev ${SDK}\`.`);
}
