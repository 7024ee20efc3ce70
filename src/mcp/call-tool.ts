import { parseInput } from '../config/check-input.ts';
import { DefectError, INTERRUPTED, toDefect } from '../core/defect.ts';
import { clip, nearest } from '../core/text.ts';
import type { Artifact } from '../operations/artifact.ts';
import type { Operation } from '../operations/operation.ts';
import type { Services } from '../pipeline/services.ts';
import { fitToolResult } from '../report/fit-json.ts';
import { inputSchemaOf, renamed } from './tools.ts';

type ContentBlock = { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

/** What to send instead, for a call that did not fit the tool. */
function usageOf(tool: Operation): string {
  const { properties, required = [] } = inputSchemaOf(tool);
  const optional = Object.keys(properties).filter((name) => !required.includes(name));
  const needs = required.length
    ? `Send ${required.map((name) => `"${name}" (${properties[name]?.description})`).join(' and ')}`
    : 'Send {}';
  return optional.length ? `${needs}, with any of: ${optional.join(', ')}.` : `${needs}.`;
}

const WHOLE_RECORD = 'verify_artifact gives the whole record as "run.json".';

/** The operations speak of flags, which a tool knows by other names. */
function inTermsOf(tool: Operation | undefined, told: string): string {
  return told.replace(/(?<=^| )--([a-z-]+)/g, (flag, name: string) => {
    const field = name.replaceAll('-', '_');
    return tool && field in tool.input.shape ? `"${field}"` : flag;
  });
}

/** Calls a tool. JSON comes first, and never as `structuredContent`, beside which some clients drop images. */
export async function callTool(
  tools: Operation[],
  name: string,
  input: Record<string, unknown>,
  services: Services,
): Promise<{ content: ContentBlock[]; isError?: boolean }> {
  const tool = tools.find((one) => one.name === name);
  const text = (document: object): ContentBlock => ({ type: 'text', text: JSON.stringify(document) });
  try {
    if (!tool) {
      const hint = `Did you mean ${nearest(
        name,
        tools.map((one) => one.name),
      )}?`;
      throw new DefectError('unsupported', `There is no tool "${clip(name, 80)}".`, hint);
    }
    // Models send null for what they mean to leave out.
    const given = Object.fromEntries(Object.entries(renamed(input)).filter(([, value]) => value !== null));
    parseInput(tool.input, given, usageOf(tool));
    const { image, ...document } = (await tool.call(given, services)) as Partial<Artifact>;
    const images: ContentBlock[] = image
      ? [{ type: 'image', data: image.data.toString('base64'), mimeType: image.mimeType }]
      : [];
    const { list, more = WHOLE_RECORD } = tool.tool ?? {};
    const page = list ? { list, offset: Number(given.offset ?? 0) } : undefined;
    return { content: [text(fitToolResult(document, more, page)), ...images] };
  } catch (error) {
    const { code, message, hint } = services.signal.aborted ? INTERRUPTED : toDefect(error);
    const told = { message: clip(inTermsOf(tool, message), 900), hint: clip(inTermsOf(tool, hint), 400) };
    return { isError: true, content: [text({ error: code, ...told })] };
  }
}
