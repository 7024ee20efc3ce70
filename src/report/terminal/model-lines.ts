import { clip, oneLine, plural } from '../../core/text.ts';
import type { ModelResults } from '../model-results.ts';
import type { Colors } from './output.ts';

/** A model's part in a run, for a person. */
export function modelLines(
  { criteria = [], intent, healed = [], ai_usage: usage }: ModelResults,
  colors: Colors,
): string[] {
  const { dim, green, red, yellow } = colors;
  const marks = { pass: green('✓'), fail: red('✗'), not_testable: yellow('?'), unjudged: dim('-') };
  const lines = [
    ...criteria.map(
      ({ criterion, verdict, confidence }) =>
        `${marks[verdict]} ${clip(oneLine(criterion), 200)} ${dim(`${verdict} ${confidence ?? ''}`.trim())}`,
    ),
    ...(intent?.asked ?? []).map((request) => `${dim('asked')} ${oneLine(request)}`),
    ...healed.flatMap(({ flow, from, to, by, edit, written }) => [
      `${yellow('~')} ${oneLine(`${flow}: healed ${from} → ${to}`)} ${dim(`by ${by}`)}`,
      dim(`  ${written ? 'Written to' : '--write would set'} ${oneLine(edit.path)}`),
    ]),
    ...(usage
      ? [
          dim(
            `${oneLine(usage.model)}: ${plural(usage.calls, 'call')}, ${usage.input_tokens} tokens in, ${usage.output_tokens} out`,
          ),
        ]
      : []),
  ];
  return lines.length ? ['', ...lines] : [];
}
