import { hashSortedJson } from '../../host/hash.ts';
import type { RunbookCandidate, RunbookFallback } from './candidate.ts';
import { composeRunbook } from './compose-runbook.ts';
import { findDataNeeds } from './data/data-needs.ts';
import { findProcessSets, type ProjectApps } from './find-process-sets.ts';
import { chooseNode } from './node-version.ts';
import type { ProcessChoices, ProcessSet } from './process-set.ts';
import { findProgram } from './programs.ts';
import { NODE_VARIABLE } from './shell.ts';
import type { StackFolder, StartMethod } from './stack.ts';

const CONCESSIONS: Record<RunbookFallback, string> = {
  unlocked: 'not held to the lockfile',
  unseeded: 'without its seed',
  unmigrated: 'without the script that seemed to make its tables',
  workerless: 'without its workers',
};

/** Every choice among these, the empty one first. */
function setsOf<Item>([first, ...rest]: Item[]): Item[][] {
  return first === undefined ? [[]] : setsOf(rest).flatMap((set) => [set, [first, ...set]]);
}
const EVERY_SET = setsOf(Object.keys(CONCESSIONS) as RunbookFallback[]);

async function missingPrograms(members: ProcessChoices[]): Promise<string[]> {
  const remarks = members.map(async ({ app, stack: { name, program } }) =>
    program && !(await findProgram(program, app.project.env))
      ? `A ${name} app needs \`${program}\`, which is not on PATH.`
      : [],
  );
  return (await Promise.all(remarks)).flat();
}

function describe({ main: { app, stack }, services }: ProcessSet, how: string, concessions: RunbookFallback[]): string {
  const kind = stack.name === 'Static' ? 'Static pages' : `${stack.name} app${app.place ? ` in ${app.place}` : ''}`;
  const beside = services.length > 0 ? [`beside ${services.map(({ name }) => name).join(' and ')}`] : [];
  return `${kind}: ${[how, ...beside, ...concessions.map((each) => CONCESSIONS[each])].join(', ')}`;
}

async function runbooksForProcessSet(processSet: ProcessSet, { root }: ProjectApps): Promise<RunbookCandidate[]> {
  const { origin, main, services, remarks: noted } = processSet;
  const members = [main, ...services];
  const processFolders = members.map(({ app, stack, methods }, at) => ({
    app,
    language: stack.language,
    isStatic: at === 0 && Boolean(stack.pagesOnly) && (methods[0]?.kind !== 'declared' || services.length > 0),
    dataSetup: methods[0]?.dataSetup,
  }));
  const usesNode = members.some(({ stack, app }) => stack.language === 'node' || app.manifest.scripts.build);
  const [dataNeeds, node, missing] = await Promise.all([
    findDataNeeds(processFolders, root),
    usesNode ? chooseNode(main.methods[0]?.root ?? root.folder, root.project.env) : undefined,
    missingPrograms(members),
  ]);
  if (node?.folder) dataNeeds.env = { PATH: `\${${NODE_VARIABLE}}:\${PATH}`, ...dataNeeds.env };
  const remarks = [...new Set([...missing, ...(node?.remark ? [node.remark] : []), ...noted, ...dataNeeds.remarks])];

  const choices = Math.max(1, ...services.map(({ methods }) => methods.length));
  return main.methods.flatMap((method) =>
    Array.from({ length: choices }).flatMap((_, choice) => {
      const chosen = services.map((each) => ({
        ...each,
        method: (each.methods[choice] ?? each.methods[0]) as StartMethod,
      }));
      const kind = [
        ...new Set([origin ?? method.kind, method.kind]),
        ...(choice > 0 ? [`services ${choice + 1}`] : []),
      ];
      return EVERY_SET.map((concessions) => ({
        kind: [...kind, ...concessions].join(', '),
        concessions,
        runbook: composeRunbook({ ...main, method }, chosen, dataNeeds, concessions),
        reason: describe(processSet, method.how, concessions),
        remarks,
      }));
    }),
  );
}

/** The run-books with which an app might be started, best first. */
export async function candidatesOf(part: StackFolder, project: ProjectApps): Promise<RunbookCandidate[]> {
  const all = await Promise.all(
    (await findProcessSets(part, project)).map((processSet) => runbooksForProcessSet(processSet, project)),
  );
  const seen = new Set<string>();
  // A concession that changes nothing, such as no seed where there is none, gives the same run-book again.
  return all.flat().filter(({ runbook }) => !seen.has(hashSortedJson(runbook)) && seen.add(hashSortedJson(runbook)));
}
