import { DEFAULTS } from '../../../core/limits.ts';
import { oneLine } from '../../../core/text.ts';
import type { CliCommand } from '../../command.ts';

export const diffCommand: CliCommand = {
  usage: 'diff [run]',
  description: "say which of a verify's screens differ, and write a page that shows them",
  format: 'pretty',
  async run({ args: [id], output, services }) {
    const { diffOperation } = await import('../../../operations/diff.ts');
    const result = await diffOperation.call({ id }, services);
    const differing = result.steps.filter(({ identical }) => !identical);
    output.answer(result, ({ bold, dim, red, yellow }) => [
      ...differing.map(({ flow, viewport, step, label, unstable, only, regions = [] }) => {
        const state = unstable ? yellow('unstable') : red(only ? `${only} only` : 'changed');
        const place = oneLine(`${viewport === DEFAULTS.viewport.name ? '' : `@${viewport} `}step ${step}, ${label}`);
        const names = [...new Set(regions.flatMap(({ elements }) => elements))].slice(0, 3);
        return `${state} ${bold(oneLine(flow))} ${dim(place)} ${oneLine(names.join(', '))}`.trimEnd();
      }),
      `${result.steps.length - differing.length} of ${result.steps.length} screens are identical.`,
      `${dim('Page:')} ${result.page}`,
    ]);
    return 0;
  },
};
