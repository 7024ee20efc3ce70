import { type Config, type Flow, flowLabel } from '../core/config.ts';
import { nearest } from '../core/text.ts';
import type { ConfigProblem, JsonPath } from './problems.ts';
import { requiredIndexes } from './select-flows.ts';

function duplicateIds(flows: Flow[]): ConfigProblem[] {
  const firstUse = new Map<string, number>();
  return flows.flatMap(({ id }, index) => {
    if (id === undefined) return [];
    const first = firstUse.get(id) ?? index;
    firstUse.set(id, first);
    if (first === index) return [];
    return [{ path: ['flows', index, 'id'], message: `"${id}" is a duplicate: flows[${first}] has the same id` }];
  });
}

function unmetRequirements(flows: Flow[]): ConfigProblem[] {
  const required = flows.map((flow) => requiredIndexes(flows, flow));
  const state = new Map<number, 'entered' | 'done'>();
  const problems: ConfigProblem[] = [];
  const visit = (index: number) => {
    if (state.has(index)) return;
    state.set(index, 'entered');
    for (const [position, other] of (required[index] ?? []).entries()) {
      const name = [flows[index]?.requires].flat()[position] ?? '';
      const complain = (message: string) => problems.push({ path: ['flows', index, 'requires'], message });
      if (other < 0) complain(`names no flow: did you mean "${nearest(name, flows.map(flowLabel))}" for "${name}"?`);
      else if (state.get(other) === 'entered') complain(`makes a cycle: "${name}" in turn waits for this flow`);
      else visit(other);
    }
    state.set(index, 'done');
  };
  for (const index of flows.keys()) visit(index);
  return problems;
}

function refusedByIntl(path: JsonPath, example: string, use: () => unknown): ConfigProblem[] {
  try {
    use();
    return [];
  } catch {
    return [{ path, message: `is not known: write one such as "${example}"` }];
  }
}

/** The mistakes that a schema cannot see. */
export function crossCheck({ flows = [], locale, timezone }: Config): ConfigProblem[] {
  return [
    ...duplicateIds(flows),
    ...unmetRequirements(flows),
    ...(locale ? refusedByIntl(['locale'], 'en-GB', () => new Intl.Locale(locale)) : []),
    ...(timezone
      ? refusedByIntl(['timezone'], 'Europe/Berlin', () => new Intl.DateTimeFormat('en', { timeZone: timezone }))
      : []),
  ];
}
