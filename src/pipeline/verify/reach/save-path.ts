import { editConfig } from '../../../config/edit-config.ts';
import type { Config, Flow } from '../../../core/config.ts';
import { DefectError } from '../../../core/defect.ts';
import type { Runner } from '../../runner.ts';
import { actsOf, labelOf, type Path } from './path.ts';

/** Refuses, before anything is built, a `--save-flow` that could not work. */
export function checkSaveFlow(id: string | undefined, config: Config, reaches: boolean): void {
  if (id && !reaches) {
    throw new DefectError(
      'invalid_arguments',
      '--save-flow stores a path that was tried, and none will be.',
      'Add --reach on.',
    );
  }
  if (id && config.flows?.some((flow) => flow.id === id)) {
    throw new DefectError('invalid_arguments', `There is already a flow "${id}".`, 'Give --save-flow another id.');
  }
}

/** Stores a path as a strict flow, which fails for as long as the path meets an error. */
export async function savePath(
  { run, project, redactor }: Runner,
  id: string,
  path: Path,
  held: string[],
): Promise<void> {
  const { label: _, steps, ...settings } = path.start;
  const flow: Flow = {
    id,
    description: labelOf(path),
    mode: 'strict',
    clearState: settings.useState ? undefined : true,
    ...settings,
    steps: [...steps, ...actsOf(path).map(({ step }) => step)],
    assertions: [{ type: 'page_loaded' }, { type: 'no_console_errors' }],
  };
  if (redactor.redact(JSON.stringify(flow)) !== JSON.stringify(flow)) {
    run.warnings.push('No flow was saved: the path spells a secret out.');
    return;
  }
  await editConfig(project, ({ flows }) => {
    if (!flows?.length) run.warnings.push('The project now has a flow, so `verify` plays that in place of its crawl.');
    return [flows ? { path: ['flows', -1], value: flow } : { path: ['flows'], value: [flow] }];
  });
  run.savedFlow = id;
  if (held[0]) run.warnings.push(`The saved flow will send what was held back here, such as ${held[0]}.`);
}
