import type { Assertion } from '../../../core/assertions.ts';
import type { Capture } from '../../../core/capture.ts';
import type { Config, Flow } from '../../../core/config.ts';
import { DefectError, toDefect } from '../../../core/defect.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { Step } from '../../../core/steps.ts';
import type { Runner, StepResult } from '../../runner.ts';
import { appendFlow, refuseTakenId, spellsSecret } from '../../save-flow.ts';
import { actOn } from '../forms/fill-form.ts';
import { signsOut } from '../sign-in/recognise.ts';
import { actsOf, assertionsOf, labelOf, required, routeOf, type SearchPath } from './path.ts';
import { lastPathname, type TriedPath } from './scout.ts';

export type SaveFlow = VerifyRequest['saveFlow'];

interface PathToSave {
  path: SearchPath;
  cell: Cell;
  /** The paths before it that make its account and sign in. */
  entry?: TriedPath[];
  /** It is a sign-in that works only on the base. */
  isBroken?: boolean;
}

/** Refuses, before anything is built, a `--save-flow` that could not work. */
export function checkSaveFlow(id: SaveFlow, config: Config, reaches: boolean): void {
  if (id && !reaches) {
    const message = '--save-flow stores a path that was tried, and none will be.';
    throw new DefectError('invalid_arguments', message, 'Add --reach.');
  }
  refuseTakenId(id, config);
}

/** An id from the name of the path's last control, which no flow has yet. */
function freshId({ start, moves }: SearchPath, flows: Flow[]): string {
  const name = moves.at(-1)?.control.name ?? start.label;
  const stem =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.slice(0, 4)
      .join('-') ?? 'reached';
  let id = stem;
  for (let count = 2; flows.some((flow) => (flow.id ?? flow.name) === id); count++) id = `${stem}-${count}`;
  return id;
}

/** The steps that could be done, as ones that must be. */
const stepsDone = (steps: Step[], capture: Capture | undefined): Step[] =>
  steps.filter((_, at) => capture?.steps[at]?.status !== 'skipped').map(required);

/** A sign-in that is refused ends on a sound page too, so its flow names the page that it must lead to. */
function landingOf({ start }: SearchPath, cell: Cell, isBroken: boolean): Assertion[] {
  const [capture] = start.saveState ? finalAttempts(cell, isBroken ? 'base' : 'head') : [];
  const value = capture && lastPathname(capture).replace(/[^/]*\d.*/, '');
  const isTelling = value && value !== '/' && !routeOf(start).startsWith(value);
  return [
    ...(isTelling ? [{ type: 'url_contains' as const, value }] : []),
    ...(isBroken ? [{ type: 'selector_count' as const, selector: 'input[type=password]', count: 0 }] : []),
  ];
}

/** A sign-up may sign the account in. That is enough for a path behind the sign-in; a sign-in needs it undone. */
function entrySteps(entry: TriedPath[], { start }: SearchPath): Step[] {
  const [first] = entry;
  const wayOut = first?.page?.controls.find(signsOut);
  const steps = (wayOut ? entry.slice(0, 1) : entry).flatMap((one) => stepsDone(one.path.start.steps, one.capture));
  return wayOut && !start.useState ? [...steps, actOn(wayOut, { action: 'click' }).step] : steps;
}

function flowToSave({ path, cell, entry = [], isBroken = false }: PathToSave): Flow {
  const { steps, mocks, dialog } = path.start;
  const useState = entry.length > 0 ? undefined : path.start.useState;
  const signIn = entrySteps(entry, path);
  const own = stepsDone([...steps, ...actsOf(path).map(({ step }) => step)], finalAttempts(cell)[0]);
  // An error that the base has too would keep the flow red once the change is mended.
  const isClean = !finalAttempts(cell, 'base')[0]?.console.some(({ type }) => type === 'error');
  return {
    description: labelOf(path).replaceAll('${', '{'),
    mode: 'strict',
    clearState: useState ? undefined : true,
    useState,
    mocks,
    dialog,
    steps: [...signIn, ...own],
    assertions: [
      ...assertionsOf(path),
      ...landingOf(path, cell, isBroken),
      ...(isClean ? [{ type: 'no_console_errors' as const }] : []),
    ],
  };
}

/** Stores a path as a strict flow. What goes wrong with that leaves the file, and the run's findings, as they are. */
export async function savePath(runner: Runner, asked: SaveFlow, toSave: PathToSave): Promise<StepResult> {
  const [{ path, cell }, flow] = [toSave, flowToSave(toSave)];
  if (spellsSecret(flow, runner.redactor)) return { warnings: ['No flow was saved: the path spells a secret out.'] };
  let id = '';
  const warnings: string[] = [];
  try {
    await appendFlow(runner.project, (others) => {
      id = typeof asked === 'string' ? asked : freshId(path, others);
      return { id, ...flow };
    });
  } catch (error) {
    return { defects: [toDefect(error)] };
  }
  const [held] = finalAttempts(cell)[0]?.held ?? [];
  if (held) warnings.push(`The saved flow will send what was held back here, such as ${held}.`);
  return { savedFlow: id, warnings };
}
