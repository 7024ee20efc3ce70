import fs from 'node:fs/promises';
import path from 'node:path';
import { toDefect } from '../core/defect.ts';
import { switchOption } from '../core/options.ts';
import { clip } from '../core/text.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import { swallow } from '../host/debug-log.ts';
import type { Services } from '../pipeline/services.ts';
import type { Output } from '../report/terminal/output.ts';

export const watchOption = switchOption('Run again whenever a file changes; JSON comes one document a line.');

interface WatchedCommand {
  output: Output;
  services: Services;
  folder: string;
  /** The files that the command itself writes. */
  reports: (string | undefined)[];
}

/** Ends on Ctrl-C, with the exit code of the last run. */
export async function runOnEachChange(
  { output, services, folder, reports }: WatchedCommand,
  runOnce: () => Promise<number>,
): Promise<number> {
  const { sourceChanges } = await import('../host/watch.ts');
  // Its output may have been sent to a file among those that are watched.
  const outlets = await Promise.all(['/dev/stdout', '/dev/stderr'].map((one) => fs.realpath(one).catch(swallow)));
  const written = [...reports, ...outlets].flatMap((file) => (file ? path.resolve(services.cwd, file) : []));
  let exitCode: number = EXIT_CODES.unverified;
  services.browsers.keepWarm = true;
  for await (const files of sourceChanges({ ...services, cwd: folder }, written)) {
    if (files.length) services.emit({ type: 'notice', text: `Changed: ${clip(files.join(', '), 200)}` });
    exitCode = await runOnce().catch((error) => {
      // The next edit may well mend the configuration.
      output.refuse(toDefect(error));
      return EXIT_CODES.unverified;
    });
    services.emit({ type: 'notice', text: 'Watching for changes. Ctrl-C ends it.' });
  }
  return exitCode;
}
