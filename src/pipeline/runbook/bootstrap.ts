import { changedFiles } from '../../app/change.ts';
import type { RunbookCandidate } from '../../app/derive/candidate.ts';
import { correctionOf, deriveRunbooks, nothingToDerive } from '../../app/derive/derive.ts';
import { wayTo } from '../../app/derive/folder.ts';
import { outsideInputsDigest } from '../../app/outside-inputs.ts';
import { RunbookProofs } from '../../app/proof.ts';
import { runbookFingerprint } from '../../app/proof-inputs.ts';
import type { Project } from '../../config/project.ts';
import { bootstrapTurnedOffBy } from '../../config/user-settings.ts';
import type { Change, Deployment, StartFailure } from '../../core/change.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { Finding } from '../../core/finding.ts';
import type { Runbook } from '../../core/runbook.ts';
import { hashSortedJson } from '../../host/hash.ts';
import { nextCandidate, stillPromising } from './next-candidate.ts';
import { type RecordedStartFailure, readRecord, recordFile, removeRecord, writeRecord } from './records.ts';
import { describeFailure, remedyFor, startDefect } from './start-failure.ts';

const MOST_ROUNDS = 3;

/** A run-book to try: the configured one has no `kind`. */
export interface RunbookChoice {
  runbook: Runbook;
  kind?: RunbookCandidate['kind'];
}

export interface RunbookTrial {
  project: Project;
  config: Config;
  change: Change;
  /** The project's folder in head's checkout, before anything has run in it. */
  folder: string;
  startHead(choice: RunbookChoice): Promise<Deployment>;
  /** Whether base starts with its counterpart of the last choice; false where there is no base. */
  baseStarts(): Promise<boolean>;
}

interface RankedRunbook extends RunbookCandidate {
  fingerprint: string;
  isProven: boolean;
}

const shown = (project: Project, file: string): string => wayTo(project.root, file) ?? file;
const listed = (setbacks: RecordedStartFailure[]): string =>
  setbacks.map(({ command }) => `\`${command}\``).join(' and ');

function bootstrapped(project: Project, summary: string, hint: string, files: string[]): Finding {
  return {
    code: 'runbook_bootstrapped',
    blocking: false,
    summary,
    hint,
    files: files.map((file) => shown(project, file)),
  };
}

function unproven(what: string, turnedOffBy: string): DefectError {
  return new DefectError(
    'no_runbook',
    `${what}, and ${turnedOffBy} turns the bootstrap off.`,
    'Run `looksee setup` to prove a run-book, or compare two running apps with --base-url and --head-url.',
  );
}

/** The user's own run-book is proven again, and never replaced by a guess. */
async function useConfigured(context: Context, trial: RunbookTrial, runbook: Runbook): Promise<Finding[]> {
  const { project, config, folder } = trial;
  const proofs = new RunbookProofs(project.workDir);
  const fingerprint = await runbookFingerprint(context, folder, runbook);
  const wasProven = await proofs.has(fingerprint);
  const turnedOffBy = !wasProven && (await bootstrapTurnedOffBy(config, context.env));
  if (turnedOffBy) throw unproven('The run-book is not proven for these scripts, lockfile and machine', turnedOffBy);

  const head = await trial.startHead({ runbook });
  if ('failure' in head && !(await trial.baseStarts())) {
    throw startDefect(
      `The app does not start with the configured run-book. ${describeFailure(head.failure, context.env)}`,
      `${remedyFor(head.failure)} Correct "runbook" in the configuration if it is out of date.`,
      [head.failure],
    );
  }
  if (wasProven || !(await proofs.has(fingerprint))) return [];
  return [bootstrapped(project, 'Proved the configured run-book.', 'Nothing to do.', [proofs.fileOf(fingerprint)])];
}

async function derivedOptions(context: Context, { project, folder }: RunbookTrial): Promise<RankedRunbook[]> {
  const proofs = new RunbookProofs(project.workDir);
  const options = (await deriveRunbooks(folder, context.env, project.root)).map(async (candidate) => {
    const fingerprint = await runbookFingerprint(context, folder, candidate.runbook);
    return { ...candidate, fingerprint, isProven: await proofs.has(fingerprint) };
  });
  return Promise.all(options);
}

async function editsScripts(context: Context, change: Change): Promise<boolean> {
  return (await changedFiles(context, change)).some((file) => /(?:^|\/)package\.json$/.test(file));
}

/** Tries options until a side starts with one; `chosen` is absent if none does. */
async function playRounds(context: Context, trial: RunbookTrial, options: RankedRunbook[]) {
  const failures: (StartFailure & { reason: string })[] = [];
  let [option, ...untried] = options;
  while (option) {
    const head = await trial.startHead(option);
    if ('app' in head) return { chosen: option, failures };
    const { failure } = head;
    untried = stillPromising(untried, option, failure);
    const next = failures.length + 1 < MOST_ROUNDS ? nextCandidate(untried, option, failure) : undefined;
    // Only base can tell a broken change from a wrong guess. A misspelt script looks like the machine's fault too.
    const skipsBase = next && failure.class === 'env' && !(await editsScripts(context, trial.change));
    if (!skipsBase && (await trial.baseStarts())) return { chosen: option, failures };
    failures.push({ ...failure, reason: option.reason });
    if (next) context.emit({ type: 'notice', text: `\`${failure.command}\` failed. Trying ${next.reason}.` });
    option = next;
    untried = untried.filter((other) => other !== next);
  }
  return { failures };
}

async function useDerived(context: Context, trial: RunbookTrial): Promise<Finding[]> {
  const { project, config, change } = trial;
  const turnedOffBy = await bootstrapTurnedOffBy(config, context.env);
  const derived = await derivedOptions(context, trial);
  const options = derived.filter(({ isProven }) => isProven || !turnedOffBy);
  if (turnedOffBy && options.length === 0) throw unproven('There is no proven run-book', turnedOffBy);
  if (options.length === 0) throw await nothingToDerive(trial.folder, context.env, project.root);

  const inputs = hashSortedJson(derived.map(({ fingerprint }) => fingerprint));
  const baseTree = (change.base ?? change.head).tree;
  const record = await readRecord(project, 'derived-runbook');
  // The machine's fault is taken to last unless the first choice has ever started here; the code's, as long as the base.
  const lasts = (setback: RecordedStartFailure) =>
    setback.class === 'env' ? !derived[0]?.isProven : record?.baseTree === baseTree;
  const stillHolds = record?.inputs === inputs && record.setbacks.every(lasts);
  const remembered = options.find(
    ({ runbook }) => stillHolds && hashSortedJson(runbook) === hashSortedJson(record.runbook),
  );

  const failedFile = shown(project, recordFile(project, 'failed-bootstrap'));
  const retry = `It is tried again when a file changes; to try now, delete ${failedFile} or run \`looksee setup\`.`;
  const [{ runbook: likeliest, remarks }] = options as [RankedRunbook];
  const correction = `If the run-book is wrong, ${correctionOf(likeliest)}`;
  const attempt = hashSortedJson([inputs, change.head.tree, baseTree, await outsideInputsDigest(context)]);
  const hopeless = await readRecord(project, 'failed-bootstrap');
  if (hopeless?.inputs === attempt) {
    const { setbacks } = hopeless;
    throw startDefect(
      `The app did not start with these same files before: ${listed(setbacks)} failed.`,
      `${retry} ${correction}`,
      setbacks,
    );
  }

  const ordered = remembered ? [remembered, ...options.filter((option) => option !== remembered)] : options;
  const { chosen, failures } = await playRounds(context, trial, ordered);
  const setbacks = failures.map(({ lines: _, ...setback }) => setback);
  if (!chosen) {
    // What has started here before is not hopeless, whatever stops it today.
    const isHopeless = !options.some(({ isProven }) => isProven);
    if (isHopeless) await writeRecord(project, 'failed-bootstrap', { formatVersion: 1, inputs: attempt, setbacks });
    const accounts = failures.map((failure) => `${failure.reason}: ${describeFailure(failure, context.env)}`);
    const hints = [...failures.slice(0, 1).map(remedyFor), ...(isHopeless ? [retry] : []), correction];
    throw startDefect(
      ['The app does not start with a derived run-book.', ...accounts, ...remarks].join('\n'),
      hints.join(' '),
      failures,
    );
  }

  if (turnedOffBy) return [];
  const { runbook, reason, fingerprint } = chosen;
  const file = recordFile(project, 'derived-runbook');
  if (chosen === remembered && record) {
    const why = `${listed(record.setbacks)} failed earlier; delete ${shown(project, file)} to try it again`;
    if (record.setbacks.length > 0) context.emit({ type: 'notice', text: `Using ${reason}: ${why}.` });
    if (chosen.isProven) return [];
  } else {
    await writeRecord(project, 'derived-runbook', { formatVersion: 1, inputs, runbook, reason, setbacks, baseTree });
  }
  await removeRecord(project, 'failed-bootstrap');
  const proofs = new RunbookProofs(project.workDir);
  const files = (await proofs.has(fingerprint)) ? [file, proofs.fileOf(fingerprint)] : [file];
  const summary = `Derived a run-book (${reason})${setbacks.length > 0 ? `, after ${listed(setbacks)} failed` : ''}.`;
  return [bootstrapped(project, [summary, ...chosen.remarks].join(' '), '`looksee setup` commits one.', files)];
}

/** Finds a run-book with which head or base starts, and says what that took. It throws where there is none. */
export function bootstrap(context: Context, trial: RunbookTrial): Promise<Finding[]> {
  return trial.config.runbook ? useConfigured(context, trial, trial.config.runbook) : useDerived(context, trial);
}
