import type { Config, Flow } from '../core/config.ts';
import type { JsonPath, Problem } from './problems.ts';

function duplicateIds(flows: Flow[]): Problem[] {
  const firstUse = new Map<string, number>();
  return flows.flatMap(({ id }, index) => {
    if (id === undefined) return [];
    const first = firstUse.get(id) ?? index;
    firstUse.set(id, first);
    if (first === index) return [];
    return [{ path: ['flows', index, 'id'], message: `"${id}" is a duplicate: flows[${first}] has the same id` }];
  });
}

function refusedByIntl(path: JsonPath, example: string, use: () => unknown): Problem[] {
  try {
    use();
    return [];
  } catch {
    return [{ path, message: `is not known: write one such as "${example}"` }];
  }
}

/** The mistakes that a schema cannot see. */
export function crossCheck({ flows = [], locale, timezone }: Config): Problem[] {
  return [
    ...duplicateIds(flows),
    ...(locale ? refusedByIntl(['locale'], 'en-GB', () => new Intl.Locale(locale)) : []),
    ...(timezone
      ? refusedByIntl(['timezone'], 'Europe/Berlin', () => new Intl.DateTimeFormat('en', { timeZone: timezone }))
      : []),
  ];
}
