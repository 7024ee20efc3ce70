// Which lines of the changed files a Python, Ruby, PHP or Go server runs. They share a folder with Looksee:
// - `files.json` and `files.txt` list the files, which are known by their number in that list;
// - `3.lines` has a line for each line of file 3 that can run;
// - `3-12` appears when its line 12 has run, and Looksee removes it on reading.
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Environment } from '../../core/context.ts';
import type { CoverageSink } from '../../core/coverage.ts';
import { swallow } from '../../host/debug-log.ts';
import { isInside, readText, unlessMissing } from '../../host/files.ts';
import { packagePath } from '../../host/installation.ts';
import { runProgram } from '../../host/programs.ts';
import { GO_POLL_MS, markGoFile } from './go-marks.ts';

/** Each file that is rewritten costs the start of a program. */
const MOST_FILES = 100;

export class LineCoverage {
  private constructor(
    private readonly folder: string,
    /** From the project's folder. */
    private readonly files: string[],
  ) {}

  /** PHP and Go count nothing unless it is compiled in, so their files are rewritten, in the head's checkout. */
  static async prepare(context: Context, place: { root: string; folder: string }, wanted: string[], folder: string) {
    const [files, root] = [wanted.slice(0, MOST_FILES), await fs.realpath(place.root)];
    const real = await Promise.all(files.map((file) => unlessMissing(fs.realpath(path.join(place.folder, file)))));
    const paths = real.map((file) => (file && isInside(root, file) ? file : ''));
    await fs.writeFile(path.join(folder, 'files.json'), JSON.stringify(paths));
    await fs.writeFile(path.join(folder, 'files.txt'), paths.join('\n'));
    const running = { cwd: place.folder, env: context.env, signal: context.signal };
    for (const [number, file] of paths.entries()) {
      // A file that cannot be rewritten is served as it is, and stays unmeasured.
      if (file.endsWith('.go')) await markGoFile(running, file, folder, number).catch(swallow);
      if (file.endsWith('.php'))
        await runProgram('php', [packagePath('shims/php/mark-lines.php'), file, folder, `${number}`], running).catch(
          swallow,
        );
    }
    return new LineCoverage(folder, files);
  }

  /** The environment in which a server's Python and Ruby processes count. */
  counting(env: Environment): Environment {
    const forRuby = this.files.some((file) => file.endsWith('.rb')) && {
      RUBYLIB: [env.RUBYLIB, packagePath('shims/ruby')].filter(Boolean).join(path.delimiter),
      RUBYOPT: `${env.RUBYOPT ?? ''} -rlooksee_lines`,
      // Code that comes compiled from this cache cannot be watched.
      DISABLE_BOOTSNAP_COMPILE_CACHE: '1',
    };
    return { ...env, ...forRuby, LOOKSEE_LINES: this.folder };
  }

  /** The lines that have run since the last time, each with its file's number. */
  async take(): Promise<[number: number, line: number][]> {
    const names = (await fs.readdir(this.folder)).filter((name) => /^\d+-\d+$/.test(name));
    await Promise.all(names.map((name) => fs.rm(path.join(this.folder, name), { force: true })));
    return names.map((name) => name.split('-').map(Number) as [number, number]);
  }

  async tell(coverageSink: CoverageSink): Promise<void> {
    if (this.files.some((file) => file.endsWith('.go'))) await sleep(3 * GO_POLL_MS);
    const hits = await this.take();
    for (const [number, file] of this.files.entries()) {
      const ran = hits.flatMap(([one, line]) => (one === number ? line : []));
      const known = ran.length > 0 && (await readText(path.join(this.folder, `${number}.lines`)));
      if (known) coverageSink.lines(file, known.split('\n').filter(Boolean).map(Number), ran);
    }
  }
}
