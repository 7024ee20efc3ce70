import type { Defect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import { type Cell, cellVerdict, isAbout, type Run } from '../core/run.ts';
import { oneLine, plainText } from '../core/text.ts';
import { findingDetails, findingPlace } from './finding-text.ts';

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

function judge(findings: Finding[], defects: Defect[]): Pick<TestCase, 'fault' | 'text'> {
  const text = [
    ...findings.map((one) => [`${one.code} ${findingPlace(one)}`.trim(), one.summary, ...findingDetails(one)]),
    ...defects.map(({ code, message, hint }) => [code, message, `hint: ${hint}`]),
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
  const failure = findings.find(({ blocking }) => blocking);
  if (failure) return { fault: { tag: 'failure', type: failure.code, message: failure.summary }, text };
  const [defect] = defects;
  return { fault: defect && { tag: 'error', type: defect.code, message: defect.message }, text };
}

/** A cell that did not pass is never shown as passed, even when nothing says why. */
function faultOfOutcome(run: Run, cell: Cell): TestFault | undefined {
  const verdict = cellVerdict(run, cell);
  // In a comparison the findings decide: a route may be gone, or have failed on the base too.
  if (verdict === 'passed' || (run.kind === 'verify' && verdict !== 'unverified')) return undefined;
  if (verdict !== 'unverified') return { tag: 'failure', type: verdict, message: 'The flow did not pass.' };
  const message = cell.captures.length ? 'The flow could not be checked.' : 'The flow did not run.';
  return { tag: 'error', type: verdict, message };
}

function cellCase(cell: Cell, run: Run): TestCase {
  const ofOutcome = faultOfOutcome(run, cell);
  // A defect names a flow and no viewport, and the flow may have passed at this one.
  const defects = ofOutcome ? run.defects.filter((defect) => isAbout(cell, defect)) : [];
  const findings = run.findings.filter((finding) => isAbout(cell, finding));
  const { fault = ofOutcome, text } = judge(findings, defects);
  return {
    name: cell.viewport === DEFAULTS.viewport.name ? cell.flow : `${cell.flow} @${cell.viewport}`,
    durationMs: cell.captures.reduce((sum, { durationMs }) => sum + durationMs, 0),
    fault,
    text,
  };
}

/** A case for each finding and defect that no cell's case holds. */
function runCases(run: Run): TestCase[] {
  const { cells, findings, defects } = run;
  const faulty = cells.filter((cell) => faultOfOutcome(run, cell));
  return [
    ...findings
      .filter((finding) => !cells.some((cell) => isAbout(cell, finding)))
      .map((finding) => ({ name: `(run) ${finding.code}`, durationMs: 0, ...judge([finding], []) })),
    ...defects
      .filter((defect) => !faulty.some((cell) => isAbout(cell, defect)))
      .map((defect) => ({ name: `(run) ${defect.code}`, durationMs: 0, ...judge([], [defect]) })),
  ];
}

function caseElement({ name, durationMs, fault, text }: TestCase): string {
  const content = fault
    ? element(fault.tag, { type: fault.type, message: fault.message }, escaped(text))
    : text && element('system-out', {}, escaped(text));
  return element('testcase', { classname: 'looksee', name, time: seconds(durationMs) }, content);
}

/** A run as JUnit XML: a test case for each flow at each viewport. */
export function junitReport(whole: Run): string {
  const run = { ...whole, cells: whole.cells.filter(({ retired }) => !retired) };
  const cases = [...run.cells.map((cell) => cellCase(cell, run)), ...runCases(run)];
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
