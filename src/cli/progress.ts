import type { RunEvent } from '../core/context.ts';
import { DEFAULTS } from '../core/limits.ts';
import { clip, oneLine } from '../core/text.ts';
import { verdictMark } from '../report/terminal/marks.ts';
import { colorsFor } from '../report/terminal/output.ts';
import type { Terminal } from '../report/terminal/terminal.ts';

const CLEAR_LINE = '\r\x1b[K';

/** Shows a run's events on stderr. A pipe gets only warnings and notices: an agent pays for every line. */
export function progressPrinter({ stderr, env }: Terminal): (event: RunEvent) => void {
  const colors = colorsFor(stderr, env);
  const { dim, yellow } = colors;
  const live = stderr.isTTY && env.TERM !== 'dumb';
  const line = (text: string) => stderr.write(`${live ? CLEAR_LINE : ''}${text}\n`);

  return (event) => {
    if (event.type === 'warning') line(yellow(`warning: ${oneLine(event.text)}`));
    else if (event.type === 'notice' || (event.type === 'progress' && stderr.isTTY)) line(dim(oneLine(event.text)));
    else if (event.type === 'step_started' && live) {
      stderr.write(CLEAR_LINE + dim(clip(oneLine(`… ${event.flow}: ${event.action} ${event.target}`), 72)));
    } else if (event.type === 'flow_finished' && stderr.isTTY) {
      const viewport = event.viewport === DEFAULTS.viewport.name ? '' : ` @${event.viewport}`;
      line(`${verdictMark(event.outcome, colors)} ${oneLine(event.flow)}${dim(`${viewport} ${event.durationMs} ms`)}`);
    }
  };
}
