import RandExp from 'randexp';
import type { Control } from '../../../core/control.ts';
import { nameWords } from '../../../core/names.ts';
import type { StepOf } from '../../../core/steps.ts';

export const BY_TYPE = {
  email: 'ada@example.com',
  // Its first eight characters pass the usual rules by themselves.
  password: 'Qu4rtz!Heron8Mix',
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
export const WRONG_PASSWORD = 'N0t!TheSame7Word';
export const PAST_DATE = '1990-01-15';

const BY_NAME: [RegExp, string][] = [
  [/\be ?mail/, BY_TYPE.email],
  [/phone|mobile/, BY_TYPE.tel],
  [/\burl\b|website|\blink\b/, BY_TYPE.url],
  [/\bdate\b/, BY_TYPE.date],
  [/search|filter|query|^q\b/, BY_TYPE.search],
  [/zip|postal|postcode/, '12345'],
  [/card/, '4242424242424242'],
  [/cv[cv]/, '123'],
  [/\bage\b/, '30'],
  [/\byear\b/, '2020'],
  [/quantity|qty|amount|price|\bcount\b|number|stock/, BY_TYPE.number],
  [/slug/, 'sample-text'],
  [/user|login|handle|nick/, 'adasample'],
  [/first|given/, 'Ada'],
  [/last|family|surname/, 'Lovelace'],
  [/name/, 'Ada Lovelace'],
];

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const FILES: [RegExp, Exclude<StepOf<'upload_file'>['file'], string>][] = [
  [
    /image|png|jpe?g|photo|picture|avatar|logo|cover/,
    { name: 'sample.png', content: PNG, encoding: 'base64', mimeType: 'image/png' },
  ],
  [/pdf/, { name: 'sample.pdf', content: '%PDF-1.4\n%%EOF\n', mimeType: 'application/pdf' }],
  [/csv/, { name: 'sample.csv', content: 'name,value\nSample,2\n', mimeType: 'text/csv' }],
  [/json/, { name: 'sample.json', content: '{}', mimeType: 'application/json' }],
];
const TEXT_FILE = { name: 'sample.txt', content: 'Sample text', mimeType: 'text/plain' };

/** The words by which a person knows what a field is for, in lower case. */
export const fieldWords = ({ name, rules }: Control): string =>
  nameWords([name, rules?.key, rules?.autocomplete].join(' ')).join(' ');

export function sampleFile(field: Control): StepOf<'upload_file'>['file'] {
  const hints = field.rules?.accept?.toLowerCase() ?? fieldWords(field);
  return FILES.find(([pattern]) => pattern.test(hints))?.[1] ?? TEXT_FILE;
}

export function withLength(value: string, least = 0, most = Infinity): string {
  return value.padEnd(Math.min(least, 2000), /^\d+$/.test(value) ? '1234567890' : 'sample').slice(0, most);
}

/** The first of the values that a pattern takes, else one that is made from the pattern. */
function matching(pattern: string, values: string[]): string | undefined {
  try {
    const whole = new RegExp(`^(?:${pattern})$`, 'u');
    const maker = Object.assign(new RandExp(pattern), {
      max: 3,
      randInt: (from: number, to: number) => Math.min(from + 1, to),
    });
    return values.find((one) => whole.test(one)) ?? maker.gen();
  } catch {
    return undefined;
  }
}

function withinBounds(value: string, { kind, rules }: Control): string {
  const { min, max } = rules ?? {};
  const order = (one: string, other: string) =>
    /^(?:number|range)$/.test(kind) ? Number(one) - Number(other) : one.localeCompare(other);
  return min && order(value, min) < 0 ? min : max && order(value, max) > 0 ? max : value;
}

/** What a person might enter in a field. It is the same every time, so that both sides get the same. */
export function sampleValue(field: Control): string {
  const { kind, values = [], rules } = field;
  if (kind === 'select') return values[0] ?? '';
  const words = fieldWords(field);
  const byName = BY_NAME.find(([pattern]) => pattern.test(words))?.[1];
  const isBirthday = /birth|\bdob\b|bday/.test(words) && kind !== 'number';
  const byType = kind === 'number' && Number(byName) < 10_000 ? byName : BY_TYPE[kind as keyof typeof BY_TYPE];
  const usual = isBirthday ? PAST_DATE : (byType ?? byName ?? 'Sample text');
  const value = withLength(
    withinBounds(usual, field),
    Number(rules?.minlength ?? 0),
    Number(rules?.maxlength ?? Infinity),
  );
  const others = [rules?.placeholder ?? [], value.replace(/\W/g, '')].flat();
  return (rules?.pattern && matching(rules.pattern, [value, ...others])) || value;
}
