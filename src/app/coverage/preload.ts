// Loaded through NODE_OPTIONS into each Node process of the head, to count what its code does.

import fs from 'node:fs';
import { type Debugger, type Profiler, Session } from 'node:inspector';
import Module from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMainThread, threadId } from 'node:worker_threads';
import { type CoveragePreloadOptions, PRELOAD_OPTIONS_VARIABLE, type ProcessCoverageReport } from './protocol.ts';
import { withoutReadinessChecks } from './readiness-counts.ts';

const NOT_THE_APP = /\/(?:npm|npx|pnpm|yarn|corepack|static-server)(?:-cli)?(?:\.c?js)?$/;
const NEXT_DEFAULTS = /\/next\/dist\/server\/config-shared\.js$/;
const NEXT_PAGE_CODE = /\/server\/(?:app|pages|chunks)\//;

function startCounting({ folder, root, stage }: CoveragePreloadOptions): void {
  const session = new Session();
  // A session of the same thread answers at once, which is what lets it be asked during the exit.
  const call = <Answer>(method: string, parameters?: object) => {
    let answer: unknown;
    session.post(method, parameters, (_, result) => {
      answer = result;
    });
    return answer as Answer;
  };
  const parsed = new Map<string, Debugger.ScriptParsedEventDataType>();
  const sent = new Set<string>();
  const home = pathToFileURL(root).href;
  const isOwn = (url: string) =>
    (url.startsWith(home) || url.startsWith(root) || url.startsWith('webpack-internal:')) &&
    !url.includes('node_modules');
  let reports = 0;

  const take = () => call<Profiler.TakePreciseCoverageReturnType>('Profiler.takePreciseCoverage').result;
  const takeSeen = withoutReadinessChecks(take);

  const report = () => {
    const result = takeSeen();
    // A server of built files runs none of the app's code, and the debugger is slow to start.
    if (!result.some(({ url }) => isOwn(url))) return;
    // The debugger has the code as it ran, which a loader may have compiled. Turning it off again would end the counting.
    call('Debugger.enable');
    call('Debugger.setSkipAllPauses', { skip: true });
    const scripts = result.flatMap(({ scriptId, url, functions }) => {
      const script = parsed.get(scriptId);
      if (!script) return [];
      const hash = script.hash + url;
      if (sent.has(hash)) return { hash, url, functions };
      sent.add(hash);
      const { scriptSource } = call<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', { scriptId });
      return { hash, url, functions, text: scriptSource, mapUrl: script.sourceMapURL };
    });
    const file = path.join(folder, `${process.pid}-${threadId}-${String(reports++).padStart(6, '0')}`);
    fs.writeFileSync(file, JSON.stringify({ stage, scripts } satisfies ProcessCoverageReport));
    fs.renameSync(file, `${file}.json`);
  };

  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => isOwn(params.url) && parsed.set(params.scriptId, params));
  call('Profiler.enable');
  call('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => quietly(report));
  if (stage === 'build') {
    // A build kills its workers as soon as they have answered.
    const { send } = process;
    process.send &&= (...message: unknown[]) => {
      quietly(report);
      return Reflect.apply(send as () => boolean, process, message);
    };
    return;
  }
  const question = path.join(folder, `${process.pid}.ask`);
  const answer = () => {
    if (!fs.existsSync(question)) return;
    quietly(report);
    fs.rmSync(question);
  };
  fs.watch(folder, { persistent: false }, () => quietly(answer)).on('error', () => {});
  fs.writeFileSync(path.join(folder, `${process.pid}.here`), '');
}

/** The app must not notice us. Code that could not be counted is reported as such. */
function quietly(work: () => void): void {
  try {
    work();
  } catch {}
}

/** Has Next write source maps unless its configuration says otherwise, and counts the pages that it renders ahead. */
function joinBuild(preloadOptions: CoveragePreloadOptions): void {
  const loader = Module.prototype as unknown as { _compile(code: string, file: string, ...rest: unknown[]): unknown };
  const compile = loader._compile;
  let isCounting = false;
  loader._compile = function (code, file, ...rest) {
    if (!isCounting && NEXT_PAGE_CODE.test(file) && !file.includes('node_modules')) {
      isCounting = true;
      quietly(() => startCounting(preloadOptions));
    }
    const mapping = NEXT_DEFAULTS.test(file)
      ? code
          .replace(/^ {4}experimental: \{/m, '$& serverSourceMaps: true,')
          .replace(/\b(productionBrowserSourceMaps|serverSourceMaps): false/g, '$1: true')
      : code;
    return compile.call(this, mapping, file, ...rest);
  };
}

quietly(() => {
  // biome-ignore lint/style/noProcessEnv: this is the entrance of a process
  const preloadOptions: CoveragePreloadOptions = JSON.parse(process.env[PRELOAD_OPTIONS_VARIABLE] ?? '');
  if (NOT_THE_APP.test(process.argv[1] ?? '')) return;
  if (preloadOptions.stage === 'build') joinBuild(preloadOptions);
  else if (isMainThread) startCounting(preloadOptions);
});
