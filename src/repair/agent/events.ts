import type { SDKBlock, SDKMessage } from './sdk.ts';

export type VerbosityLevel = 'quiet' | 'normal' | 'verbose';

export interface EditInfo {
  filePath: string;
  oldString: string;
  newString: string;
  timestamp: Date;
}

export interface ReadInfo {
  filePath: string;
  linesRead?: number;
  timestamp: Date;
}

export interface BashInfo {
  command: string;
  description?: string;
  timestamp: Date;
}

export interface GlobInfo {
  pattern: string;
  path?: string;
  timestamp: Date;
}

export interface GrepInfo extends GlobInfo {
  glob?: string;
}

export interface AgentEvents {
  'agent:message': [message: SDKMessage];
  'agent:thinking': [text: string];
  'agent:text': [text: string];
  'agent:tool_use': [toolName: string, input: unknown];
  'agent:tool_result': [toolName: string, result: unknown];
  'agent:read': [info: ReadInfo];
  'agent:edit': [info: EditInfo];
  'agent:bash': [info: BashInfo];
  'agent:grep': [info: GrepInfo];
  'agent:glob': [info: GlobInfo];
}

export type AgentEvent = { [Name in keyof AgentEvents]: [Name, ...AgentEvents[Name]] }[keyof AgentEvents];

function useEvents({ name = '', input = {} }: SDKBlock): AgentEvent[] {
  const { command = '', description, pattern = '', path, glob } = input as Record<string, string | undefined>;
  const timestamp = new Date();
  const own: Record<string, AgentEvent> = {
    Bash: ['agent:bash', { command, description, timestamp }],
    Grep: ['agent:grep', { pattern, path, glob, timestamp }],
    Glob: ['agent:glob', { pattern, path, timestamp }],
  };
  return [['agent:tool_use', name, input], ...(Object.hasOwn(own, name) ? [own[name] as AgentEvent] : [])];
}

/** A file counts as read or edited only once the tool has done it. */
function resultEvents({ name = '', input = {} }: SDKBlock, result: SDKBlock, details: SDKMessage['tool_use_result']) {
  const { file_path: filePath = '', old_string, new_string, content } = input as Record<string, string | undefined>;
  const timestamp = new Date();
  const events: AgentEvent[] = [['agent:tool_result', name, result.content]];
  if (result.is_error) return events;
  if (name === 'Read') events.push(['agent:read', { filePath, linesRead: details?.file?.numLines, timestamp }]);
  if (name === 'Edit' || name === 'Write') {
    const [oldString, newString] = [old_string ?? details?.originalFile ?? '', new_string ?? content ?? ''];
    events.push(['agent:edit', { filePath, oldString, newString, timestamp }]);
  }
  return events;
}

/** Turns the messages of one conversation into events. */
export function eventReader(): (message: SDKMessage) => AgentEvent[] {
  const uses = new Map<string | undefined, SDKBlock>();
  return (message) => {
    const content = message.message?.content;
    const told = (Array.isArray(content) ? content : []).flatMap((block): AgentEvent[] => {
      if (block.type === 'tool_result') {
        return resultEvents(uses.get(block.tool_use_id) ?? block, block, message.tool_use_result);
      }
      if (message.type !== 'assistant') return [];
      if (block.type === 'thinking' && block.thinking) return [['agent:thinking', block.thinking]];
      if (block.type === 'text' && block.text) return [['agent:text', block.text]];
      if (block.type !== 'tool_use') return [];
      uses.set(block.id, block);
      return useEvents(block);
    });
    return [['agent:message', message], ...told];
  };
}
