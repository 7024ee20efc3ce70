// What a form says when it refuses a value, and the value that would answer it.
import type { Control } from '../../../core/control.ts';
import { nameWords } from '../../../core/names.ts';
import { BY_TYPE, fieldWords, PAST_DATE, withLength } from './sample-values.ts';

const COMPLAINS =
  /\b(?:must|needs?|should|required?|invalid|valid|incorrect|wrong|error|failed|missing|please|cannot|can.t|could ?n.t|too \w+|at (?:least|most)|minimum|maximum|only|already|taken|exists|in use|differ|match|denied|unknown|expired|try again|not (?:found|allowed|known?|recogni[sz]ed|registered))\b|^(?:enter|choose|select|tick|check|pick|use|accept)\b/i;
const EXAMPLE = /(?:such as|e\.g\.|for example|like|example:)[,:]?\s+(?:["“']([^"”']+)["”']|((?:[^\s,]| (?=\d))+))/i;
const LEAST =
  /(?:at least|minimum(?: of| is| length(?: is| of)?)?|min\.?|between|(longer|more|greater) than(?! or)|or equal to) (\d+)/i;
const MOST =
  /(?:at most|maximum(?: of| is| length(?: is| of)?)?|max\.?|up to|no (?:more|longer) than|between \d+ and|exceed|(shorter|less|fewer) than) (\d+)/i;
const LIMITS_CHARACTERS = /only.*letters|letters.*only|alphanumeric|no spaces|(?:not|n.t) (?:contain|have) spaces/i;
const VAGUE_WORDS = /^(?:the|your|you|and|for|new|field|input|enter|again|confirm|form)$/;

export const isComplaint = (line: string): boolean => line.length <= 300 && COMPLAINS.test(line);

/** Whether a line speaks of this field. */
export function isAbout(line: string, field: Control): boolean {
  const said = new Set(nameWords(line));
  const own = [...fieldWords(field).split(' '), field.kind === 'password' ? 'password' : ''];
  return own.some((word) => word.length > 2 && !VAGUE_WORDS.test(word) && (said.has(word) || said.has(`${word}s`)));
}

/** Whether a complaint that names no field may be about this one, among others. Most are about the password. */
export function mayBeAbout(line: string, field: Control): boolean {
  if (LIMITS_CHARACTERS.test(line)) return field.kind === 'text' && /name|user/.test(fieldWords(field));
  return field.kind === 'password' && !/already|taken|exists/i.test(line);
}

function bounds(complaint: string): [least?: number, most?: number] {
  const [, from, to] = /(\d+) ?(?:-|–|to) ?(\d+) (?:char|digit|letter)/i.exec(complaint) ?? [];
  const [least, most] = [LEAST.exec(complaint.replace(/no \w+ than/i, '')), MOST.exec(complaint)];
  return [
    from ? Number(from) : least ? Number(least[2]) + Number(Boolean(least[1])) : undefined,
    to ? Number(to) : most ? Number(most[2]) - Number(Boolean(most[1])) : undefined,
  ];
}

function another(value: string): string {
  if (/^\d+$/.test(value)) return String(BigInt(value) + 1n).padStart(value.length, '0');
  return value.includes('@') ? value.replace('@', '2@') : `${value}2`;
}

function answered(value: string, complaint: string, { kind }: Control): string {
  const [, quoted, bare] = EXAMPLE.exec(complaint) ?? [];
  const example = quoted ?? bare?.replace(/[.)]+$/, '');
  if (example && kind !== 'password') return example;
  if (/already|taken|exists|in use|unique/i.test(complaint)) return another(value);
  if (value === BY_TYPE.date && /past|before|earlier|years old|(?:not|n.t) be in the future/i.test(complaint))
    return PAST_DATE;
  const [least, most] = bounds(complaint);
  const isOfLength = /char|digit|letter|long|short|(?:minimum|maximum|in) length/i.test(complaint);
  if (!isOfLength && (least ?? most) !== undefined) return String(least ?? most);
  const [, symbol] =
    /(?:one of|following|symbols?|special characters?)[^!-/;-@^_]{0,20}\(?([!#-&*+?@^_~])/i.exec(complaint) ?? [];
  const [, digits] = /(\d+)[ -]digit/i.exec(complaint) ?? [];
  let better = value;
  if (kind === 'password') better = symbol ? value.replace(/[^a-z\d]/i, () => symbol) : value;
  else if (digits) better = withLength('2', Number(digits));
  else if (/\bnumber\b|numeric|integer/i.test(complaint) && !/letter|alpha/i.test(complaint) && !/^\d+$/.test(value))
    better = BY_TYPE.number;
  else if (/valid (?:url|link|web address)/i.test(complaint)) better = BY_TYPE.url;
  if (LIMITS_CHARACTERS.test(complaint))
    better = better.replace(/number|digit|numeric|spaces/i.test(complaint) ? /[^a-z\d]/gi : /[^a-z]/gi, '');
  if (kind !== 'password' && /lower-? ?case/i.test(complaint)) better = better.toLowerCase();
  return withLength(better, least, most);
}

/** A value that answers these complaints; the same one if none says what to do. */
export const revisedValue = (value: string, complaints: string[], field: Control): string =>
  complaints.reduce((better, complaint) => answered(better, complaint, field), value);
