import { WEIGHTS } from '../../../compare/coverage/leads.ts';
import { withSettingsUnmeasured } from '../../../compare/seen/build-settings.ts';
import type { FileCoverage } from '../../../core/coverage.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import type { Cell } from '../../../core/run.ts';
import { clip, oneLine, plural } from '../../../core/text.ts';
import { note } from '../../findings.ts';
import type { StepResult } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { routesOfFiles } from '../plan/crawl.ts';
import { describeControl } from '../reach/moves.ts';

interface Strictness {
  requireCoverage: boolean;
  /** The change has failed for good, so nothing was searched for. */
  hasFailed: boolean;
}

const MOST_TOLD = 3;
/** The lines of diff that a run keeps for showing. */
const MOST_DIFF_LINES = 5000;

/** `3-5, 9` */
function stretches(lines: number[]): string {
  const [starts, ends] = [-1, 1].map((by) => lines.filter((line, at) => lines[at + by] !== line + by));
  const all = (starts ?? []).map((start, at) => (start === ends?.[at] ? `${start}` : `${start}-${ends?.[at]}`));
  return all.slice(0, MOST_TOLD).join(', ') + (all.length > MOST_TOLD ? ', …' : '');
}

function listed(files: FileCoverage[], describe: (file: FileCoverage) => string): string {
  const more = files.length > MOST_TOLD ? `; and ${plural(files.length - MOST_TOLD, 'more file')}` : '';
  return files.slice(0, MOST_TOLD).map(describe).join('; ') + more;
}

const idleLines = ({ file, unexercised }: FileCoverage) => `${clip(file, 100)}:${stretches(unexercised)}`;

/** The control with the best evidence, else the route that the file stands for, else a page that was seen. */
function nearest(idle: FileCoverage[], tracker: CoverageTracker): string {
  const leads = tracker.leads(idle.map((one) => ({ ...one, unmeasured: [] })));
  const pages = [...tracker.pages.values()];
  const [best] = pages
    .flatMap(({ route, controls }) => controls.map((control) => ({ route, control, weight: leads.weigh(control) })))
    .sort((one, other) => other.weight - one.weight);
  if (best && best.weight > WEIGHTS.mentioned)
    return ` Nearest control: ${describeControl(best.control)} on ${clip(best.route, 80)}.`;
  const route = routesOfFiles(idle.map(({ file }) => file))[0] ?? pages[0]?.route;
  return route ? ` Nearest route: ${clip(route, 80)}.` : '';
}

function notExercised(idle: FileCoverage[], tracker: CoverageTracker): Finding {
  const count = idle.reduce((sum, { unexercised }) => sum + unexercised.length, 0);
  const { held } = tracker.obstacles;
  const waiting = held ? ` ${clip(held, 80)} was held back; "disposable": true in the run-book lets it through.` : '';
  const summary = `${plural(count, 'changed line')} never ran: ${listed(idle, idleLines)}.${nearest(idle, tracker)}${waiting}`;
  const files = idle.slice(0, MOST_TOLD).map(({ file }) => file);
  return { ...note('change_not_exercised', oneLine(summary), 'Add a flow that gets there.'), files };
}

function unseenIn({ file, unseen }: FileCoverage): string {
  const names = unseen?.names.length ? ` (${clip(unseen.names.join(', ').replace(/["']/g, ''), 80)})` : '';
  return `${clip(file, 100)}:${stretches(unseen?.lines ?? [])}${names}`;
}

function changeUnseen(files: FileCoverage[], tracker: CoverageTracker): Defect {
  const what = `The change was not seen: ${listed(files, unseenIn)}.`;
  if (tracker.hasOnlyStrayRules(files)) {
    const hint =
      'If the rule is dead, leave it as it was. If a library sets the class, show the way with --steps or a flow.';
    return {
      code: 'change_unseen',
      message: oneLine(`${what} No other file has the class or id that it asks for.`),
      hint,
    };
  }
  const obstacles = tracker.obstacles.all();
  const isUnmeasured = files.every(({ unseen, unmeasured }) => unseen?.lines.some((line) => unmeasured.includes(line)));
  const told = [
    what,
    isUnmeasured
      ? 'Its lines cannot be measured, and no screen or answer showed an effect that only it could have.'
      : 'No compared path entered it.',
    obstacles.length > 0 && `In the way: ${obstacles.map(({ what }) => what).join('; ')}.`,
  ];
  const remedy = isUnmeasured
    ? 'Show what it changes with --steps or --visit, or add a flow.'
    : 'Find the way with `look`, and give it as --steps or --visit. Or add a flow.';
  return {
    code: 'change_unseen',
    message: oneLine(told.filter(Boolean).join(' ')),
    hint: obstacles[0]?.remedy ?? remedy,
  };
}

function shortfall(files: FileCoverage[], knowsChange: boolean): Defect | undefined {
  const code = 'change_not_exercised';
  if (!knowsChange) {
    const hint = 'Run it in a repository in which the change has a base, or leave --require-coverage out.';
    return { code, message: 'There is no diff by which to measure coverage.', hint };
  }
  const [idle, unknown] = [files.filter((one) => one.unexercised.length), files.filter((one) => one.unmeasured.length)];
  const told = [
    idle.length > 0 && `Changed code never ran: ${listed(idle, idleLines)}.`,
    unknown.length > 0 &&
      `Changed code could not be measured: ${listed(unknown, ({ file, reason }) => `${clip(file, 100)} (${reason})`)}.`,
  ].filter(Boolean);
  const hint =
    idle.length > 0 ? 'Add a flow that gets there.' : 'Build with source maps, or leave --require-coverage out.';
  return told.length > 0 ? { code, message: told.join(' '), hint } : undefined;
}

/** What did not run comes first, and keeps its diff where there is not room for all. */
function forShowing(files: FileCoverage[]): FileCoverage[] {
  let room = MOST_DIFF_LINES;
  const shown = (hunk: FileCoverage['hunks'][0]) => {
    const lines = hunk.slice(0, room).map((line) => ({ ...line, text: line.text.length > 400 ? '…' : line.text }));
    room -= lines.length;
    return lines;
  };
  const rank = ({ unseen, unexercised, unmeasured }: FileCoverage) =>
    [unseen, unexercised[0], unmeasured[0], true].findIndex(Boolean);
  return files
    .toSorted((one, other) => rank(one) - rank(other))
    .map((file) => ({ ...file, hunks: file.hunks.map(shown).filter(({ length }) => length) }));
}

/** Which changed lines ran, and what follows from those that did not. */
export function judgeCoverage(cells: Cell[], tracker: CoverageTracker, strictness: Strictness): StepResult {
  const { files: counted, outside } = tracker.coverage(cells);
  const files = withSettingsUnmeasured(counted, tracker.ledger?.units ?? []);
  const unseen = strictness.hasFailed ? [] : files.filter((one) => one.unseen);
  const idle = files.filter(({ unexercised }) => unexercised.length > 0);
  const required = strictness.requireCoverage && shortfall(files, tracker.knowsChange);
  return {
    coverage: tracker.knowsChange ? { files: forShowing(files), outside } : undefined,
    findings: idle.length > 0 ? [notExercised(idle, tracker)] : [],
    defects: [...(required ? [required] : []), ...(unseen.length > 0 ? [changeUnseen(unseen, tracker)] : [])],
  };
}
