import type { AgentEvent, VerbosityLevel } from '../repair/agent/events.ts';

const LEVELS: VerbosityLevel[] = ['quiet', 'normal', 'verbose'];

export function checkVerbosity(level: VerbosityLevel): VerbosityLevel {
  if (LEVELS.includes(level)) return level;
  throw new TypeError(`The verbosity "${level}" is unknown: use ${LEVELS.join(', ')}.`);
}

export function isHeardAt(level: VerbosityLevel, [name]: AgentEvent): boolean {
  if (name === 'agent:message' || level === 'verbose') return true;
  return level === 'normal' && /^agent:(?:thinking|text|tool_use|tool_result)$/.test(name);
}
