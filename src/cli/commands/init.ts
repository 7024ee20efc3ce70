import { switchOption } from '../../core/options.ts';
import { oneLine } from '../../core/text.ts';
import { initOperation } from '../../operations/init.ts';
import { levelMark } from '../../report/terminal/marks.ts';
import { defineCommand } from '../command.ts';

const DONE = { create: 'created', update: 'updated', unchanged: 'unchanged', kept: 'left alone' };
const PLANNED = { ...DONE, create: 'would be created', update: 'would be updated' };

export const initCommand = defineCommand({
  description: initOperation.description,
  input: initOperation.input.extend({ yes: switchOption('Ask no questions, as without a terminal.', { short: 'y' }) }),
  format: 'pretty',
  errorExitCode: 1,
  async run({ options: { yes, ...options }, output, services, terminal }) {
    const asks = terminal.interactive && !yes && !output.isJson;
    const answers = asks ? await (await import('./init-wizard.ts')).askSettings(options, services) : {};
    const result = await initOperation.call({ ...options, ...answers }, services);
    output.answer(result, (colors) => [
      ...result.files.flatMap(({ path, action, note }) => [
        `${levelMark(action === 'kept' ? 'warning' : 'ok', colors)} ${oneLine(path)} ${colors.dim((result.dry_run ? PLANNED : DONE)[action])}`,
        ...(note ? [`  ${oneLine(note)}`] : []),
      ]),
      ...result.warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`),
      '',
      ...(result.dry_run
        ? ['Nothing was written.']
        : [
            'Start your app, then:',
            `  ${colors.cyan(`${result.executable} look URL`)}  ${colors.dim('gives the selectors for a flow')}`,
            `  ${colors.cyan(`${result.executable} run`)}       ${colors.dim('checks the flows')}`,
          ]),
    ]);
  },
});
