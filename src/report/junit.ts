import type { Defect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import { findingsAbout, flowOutcome } from '../core/outcome.ts';
import { type Cell, checkedCells, type Run, SKIPPED_FLOW, wasSkipped } from '../core/run.ts';
import { oneLine, plainText } from '../core/text.ts';
import { defectLine, findingInFull, findingPlace } from './finding-text.ts';

interface TestFault {
  tag: 'failure' | 'error';
  type: string;
  message: string;
}

interface TestCase {
  name: string;
  durationMs: number;
  fault?: TestFault;
  /** Everything that was found, whether or not it blocks. */
  text: string;
}

/** XML cannot hold these at all, not even as references. */
const NOT_XML = /[\p{Surrogate}\ufffe\uffff]/gu;

function escaped(text: string): string {
  return plainText(text)
    .replace(NOT_XML, '\ufffd')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(tag: string, attributes: Record<string, string | number>, content: string): string {
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(oneLine(String(value)))}"`);
  return `<${tag}${written.join('')}>${content}</${tag}>`;
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function caseContent(findings: Finding[], defects: Defect[]): Pick<TestCase, 'fault' | 'text'> {
  const text = [
    ...findings.map(findingInFull),
    ...defects.map((one) => `${defectLine(one)}\n  hint: ${one.hint}`),
  ].join('\n\n');
  const failure = findings.find(({ blocking }) => blocking);
  if (failure) return { fault: { tag: 'failure', type: failure.code, message: failure.summary }, text };
  const [defect] = defects;
  return { fault: defect && { tag: 'error', type: defect.code, message: defect.message }, text };
}

/** A case for each flow, then one for each finding and defect that no flow's case holds. */
function testCases(run: Run): TestCase[] {
  const placed = new Set<Finding | Defect>();
  const flowCase = (cell: Cell): TestCase => {
    const outcome = flowOutcome(run, cell);
    const findings = findingsAbout(run, cell);
    // A defect names a flow and no viewport, and the flow may have passed at this one.
    const defects = outcome === 'passed' ? [] : run.defects.filter(({ flow }) => flow === cell.flow);
    for (const one of [...findings, ...defects]) placed.add(one);
    const { fault, text } = caseContent(findings, defects);
    const tag = outcome === 'unverified' ? 'error' : 'failure';
    const unchecked = cell.captures.length ? 'The flow could not be checked.' : 'The flow did not run.';
    const unexplained = { type: outcome, message: tag === 'error' ? unchecked : 'The flow did not pass.' };
    return {
      name: findingPlace(cell),
      durationMs: cell.captures.reduce((sum, { durationMs }) => sum + durationMs, 0),
      fault: outcome === 'passed' ? undefined : { ...(fault ?? unexplained), tag },
      text: [wasSkipped(cell) && `It is ${SKIPPED_FLOW}.`, text].filter(Boolean).join('\n\n'),
    };
  };
  const flowCases = checkedCells(run).map(flowCase);
  const runCase = (one: Finding | Defect): TestCase => {
    const content = 'blocking' in one ? caseContent([one], []) : caseContent([], [one]);
    return { name: `(run) ${one.code}`, durationMs: 0, ...content };
  };
  return [...flowCases, ...[...run.findings, ...run.defects].filter((one) => !placed.has(one)).map(runCase)];
}

function caseElement({ name, durationMs, fault, text }: TestCase): string {
  const content = fault
    ? element(fault.tag, { type: fault.type, message: fault.message }, escaped(text))
    : text && element('system-out', {}, escaped(text));
  return element('testcase', { classname: 'looksee', name, time: seconds(durationMs) }, content);
}

/** A run as JUnit XML: a test case for each flow at each viewport. */
export function junitReport(run: Run): string {
  const cases = testCases(run);
  const count = (tag: TestFault['tag']) => cases.filter(({ fault }) => fault?.tag === tag).length;
  const totals = {
    name: 'looksee',
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    time: seconds(run.durationMs),
  };
  const lines = cases.map((one) => `    ${caseElement(one)}\n`).join('');
  const suite = element('testsuite', { ...totals, skipped: 0, timestamp: run.createdAt.slice(0, 19) }, `\n${lines}  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n  ${suite}\n`)}\n`;
}
