import type { RunbookCandidate, RunbookFallback } from '../../app/derive/candidate.ts';
import type { StartFailure } from '../../core/change.ts';
import { commandList, type Runbook } from '../../core/runbook.ts';
import { hashSortedJson } from '../../host/hash.ts';

type TriedRunbook = Pick<RunbookCandidate, 'runbook'> & Partial<Pick<RunbookCandidate, 'concessions'>>;

const processesOf = (runbook: Runbook) => [{ ...runbook, cmd: runbook.serve.cmd }, ...(runbook.services ?? [])];
const installsOf = (runbook: Runbook) =>
  processesOf(runbook).flatMap(({ cwd, install }) => (install ? [cwd, install] : []));
const buildsOf = (runbook: Runbook) => processesOf(runbook).flatMap(({ build }) => commandList(build));

function commandsOf(runbook: Runbook): (string | undefined)[] {
  const served = processesOf(runbook).map(({ cmd }) => cmd);
  return [
    ...installsOf(runbook),
    ...buildsOf(runbook),
    ...commandList(runbook.migrate),
    ...commandList(runbook.seed),
    ...served,
  ];
}

const failedSeeding = ({ seed }: Runbook, { command }: StartFailure) => commandList(seed).includes(command);

/** Whether giving this up may get a run-book past its failure. */
const MAY_HELP: Record<RunbookFallback, (failed: Runbook, failure: StartFailure) => boolean> = {
  unlocked: (_, failure) => failure.stage === 'install' && failure.class !== 'env',
  unseeded: failedSeeding,
  unmigrated: failedSeeding,
  workerless: ({ services = [] }, { command }) => services.some(({ worker, cmd }) => worker && cmd === command),
};

/** The candidates that would not simply fail in the same way. */
export function stillPromising<Option extends RunbookCandidate>(
  untried: Option[],
  { runbook: failed }: TriedRunbook,
  failure: StartFailure,
): Option[] {
  const alike = (of: (runbook: Runbook) => unknown, runbook: Runbook) =>
    hashSortedJson([of(runbook)]) === hashSortedJson([of(failed)]);
  return untried.filter(({ runbook }) => {
    if (!alike(installsOf, runbook)) return true;
    if (failure.stage === 'install') return false;
    // What none of its commands did, such as starting a database, depends on the databases alone.
    if (!commandsOf(failed).includes(failure.command))
      return !alike(({ databases }) => databases, runbook) || failure.stage === 'serve';
    if (!commandsOf(runbook).includes(failure.command)) return true;
    return failure.command === failed.serve.cmd && !alike((each) => [buildsOf(each), each.serve], runbook);
  });
}

/** The first that gives up what the failed one did, and no more unless this failure may be the cause. */
export function nextCandidate<Option extends RunbookCandidate>(
  untried: Option[],
  failed: TriedRunbook,
  failure: StartFailure,
): Option | undefined {
  const given = failed.concessions ?? [];
  const allowed = untried.filter(({ concessions }) =>
    concessions.every((each) => given.includes(each) || MAY_HELP[each](failed.runbook, failure)),
  );
  return allowed.find(({ concessions }) => given.every((each) => concessions.includes(each))) ?? allowed[0];
}
