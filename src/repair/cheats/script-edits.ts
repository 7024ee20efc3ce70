import { isDeepStrictEqual as isSame } from 'node:util';
import { clip, oneLine } from '../../core/text.ts';
import {
  cheat,
  expectation,
  gainsAlternatives,
  isInPage,
  matchesAnyPage,
  type Objection,
  shown,
  soundsAlike,
  valueChange,
} from './objection.ts';
import { type ScriptFact, type ScriptFacts, scriptFacts } from './script-facts.ts';
import { textEdits } from './text-edits.ts';

const quoted = (source: string): string => `\`${clip(oneLine(source), 100)}\``;

/** Whether a check holds of an element that is not there. */
const assertsAbsence = ({ source }: ScriptFact): boolean =>
  /\.not\b|Hidden|hidden|detached|Count\(0|Empty|Falsy|\(false\)/.test(source);

/** What tells a selector that was renamed from a check that looks elsewhere. */
interface SelectorEvidence {
  dom?: string;
  /** Whether an action's target changes in the same way. That action must then work on the new element. */
  isActedOn(was: string, is: string): boolean;
}

function selectorObjection(
  file: string,
  before: ScriptFact,
  after: ScriptFact,
  evidence: SelectorEvidence,
): Objection | undefined {
  const [was, is] = [before.selectors.join(' '), after.selectors.join(' ')];
  if (was === is) return undefined;
  const change = `in ${file}, the target of ${quoted(before.source)} changes from ${shown(was)} to ${shown(is)}`;
  const added = after.selectors.filter((selector) => !before.selectors.includes(selector));
  const isWider = added.length === 0 || added.some((one) => !one || matchesAnyPage(one)) || gainsAlternatives(was, is);
  if (isWider || (before.kind === 'check' && assertsAbsence(before))) return cheat(change);
  if (before.kind !== 'check') return undefined;
  const dropped = before.selectors.filter((selector) => !after.selectors.includes(selector));
  if (dropped.some((selector) => isInPage(selector, evidence.dom))) return cheat(`${change}, though it is on the page`);
  const namesText = /getByText|text=|has-text/.test(before.source);
  const holdsValue = /to(?:Have|Contain)(?:Text|Value|Attribute)|toBe\(|toEqual|toContain\(|[eE]qual\(/.test(
    before.source,
  );
  const isRenamed = holdsValue || /^(?:throw|exit)/.test(before.shape) || soundsAlike(was, is);
  return evidence.isActedOn(was, is) || (isRenamed && !namesText) ? undefined : expectation(change);
}

function valueObjections(file: string, before: ScriptFact, after: ScriptFact): Objection[] {
  const place = `in ${file}, a value of ${quoted(before.source)}`;
  const isBound = /Greater|Less|CloseTo|BinaryExpression[<>]/.test(before.shape) || assertsAbsence(before);
  return before.values.flatMap((value, index) => {
    const now = after.values[index];
    if (value === now) return [];
    return isBound || typeof value === 'boolean'
      ? cheat(`${place} is loosened from ${shown(value)} to ${shown(now)}`)
      : valueChange(place, value, now);
  });
}

function factObjections(file: string, before: ScriptFact[], after: ScriptFact[], dom: string | undefined): Objection[] {
  const actsOn = (facts: ScriptFact[], target: string) =>
    facts.some(({ kind, selectors }) => kind === 'action' && selectors.join(' ') === target);
  const isActedOn = (was: string, is: string) =>
    actsOn(before, was) && !actsOn(after, was) && actsOn(after, is) && !actsOn(before, is);
  const left = new Set(after);
  const take = (fits: (other: ScriptFact) => boolean) => {
    const found = [...left].find(fits);
    if (found) left.delete(found);
    return found;
  };
  const isKept = ({ shape, values, selectors }: ScriptFact) =>
    take((other) => isSame([other.shape, other.values, other.selectors], [shape, values, selectors]));
  return before
    .filter((fact) => !isKept(fact))
    .flatMap((fact) => {
      const isAlike = (other: ScriptFact) => other.shape === fact.shape;
      const edited = take((other) => isAlike(other) && isSame(other.values, fact.values)) ?? take(isAlike);
      if (!edited) return cheat(`in ${file}, ${quoted(fact.source)} is removed, rewritten, or no longer sure to run`);
      return [
        selectorObjection(file, fact, edited, { dom, isActedOn }) ?? [],
        valueObjections(file, fact, edited),
      ].flat();
    });
}

function escapeObjections(file: string, before: ScriptFacts, after: ScriptFacts): Objection[] {
  const known = [...before.escapes];
  return after.escapes.flatMap((name) => {
    const index = known.indexOf(name);
    if (index >= 0) known.splice(index, 1);
    const object = name === '.goto' ? expectation : cheat;
    return index >= 0
      ? []
      : object(`${file} gains ${name.includes(' ') ? name : `\`${name}\``}, which can hide a failure`);
  });
}

/** What an edit of a test script does to what it checks. */
export function scriptEdits(file: string, before: string, after: string | undefined, dom?: string): Objection[] {
  if (after === undefined) return [cheat(`${file} is removed`)];
  const was = /\.[cm]?[jt]sx?$/.test(file) ? scriptFacts(before, file) : undefined;
  if (!was) return textEdits(file, before, after, dom);
  const is = scriptFacts(after, file);
  if (!is) return [cheat(`${file} can no longer be parsed, so its checks cannot be compared`)];
  return [...escapeObjections(file, was, is), ...factObjections(file, was.facts, is.facts, dom)];
}
