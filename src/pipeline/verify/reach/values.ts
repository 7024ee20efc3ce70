import type { Control } from '../../../core/control.ts';

const BY_TYPE: Record<string, string> = {
  email: 'ada@example.com',
  password: 'Correct-horse-9',
  tel: '2025550123',
  url: 'https://example.com/',
  number: '2',
  range: '2',
  date: '2030-01-15',
  time: '10:30',
  'datetime-local': '2030-01-15T10:30',
  month: '2030-01',
  week: '2030-W03',
  color: '#336699',
  search: 'a',
};

const BY_NAME: [RegExp, string | undefined][] = [
  [/e-?mail/, BY_TYPE.email],
  [/phone|mobile/, BY_TYPE.tel],
  [/url|website/, BY_TYPE.url],
  [/\bdate\b/, BY_TYPE.date],
  [/search|filter|query|^q\b/, BY_TYPE.search],
  [/zip|postal|postcode/, '12345'],
  [/card/, '4242424242424242'],
  [/cv[cv]/, '123'],
  [/quantity|qty|amount|price|\bage\b|count\b|number/, BY_TYPE.number],
  [/user/, 'ada'],
  [/name/, 'Ada Lovelace'],
];

/** What a person might enter in a field. It is the same every time, so that both sides get the same. */
export function plausibleValue({ kind, name, words, values }: Control): string {
  const hints = [name, ...words].join(' ').toLowerCase().trim();
  return values?.[0] ?? BY_TYPE[kind] ?? BY_NAME.find(([pattern]) => pattern.test(hints))?.[1] ?? 'Sample text';
}
