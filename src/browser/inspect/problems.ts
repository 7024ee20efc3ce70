import type { BrowserProblem, ConsoleEntry, RequestEntry } from '../../core/capture.ts';
import { describeRequest, excluder, notExcludedBy, scriptErrors, unexpectedFailures } from '../assertions/logs.ts';
import { errorScreen } from '../assertions/page.ts';
import { refusalReason } from '../diagnose/causes.ts';
import { SourceLocator } from '../diagnose/source-map.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { isUnhandled } from '../session/logged-exceptions.ts';

const MOST_OF_A_KIND = 50;
const MOST_LOCATED = 5;

/** Text less what differs between two builds of the same code: the port, hashes, ids and minified names. */
function stable(ctx: FlowContext, text: string): string {
  return ctx.shared.secrets
    .redact(text)
    .replaceAll(new URL(ctx.shared.baseUrl).host, '')
    .replace(/(?<=:)\d{5}\b/g, (port) => String(ctx.shared.settings.route?.publicPorts[port] ?? port))
    .replaceAll(ctx.shared.cwd, '')
    .replace(/'(?:sha\d+|nonce)-[^']*'/g, '*')
    .replace(/[-.][\w-]{8,}(?=\.(?:m?js|css)\b)|\b(?=[a-z-]*\d)[\da-f-]{8,}\b|:\d+:\d+/gi, '*')
    .replace(/(?<![\w$'"./])[A-Za-z_$][\w$]?(?=\.\w| is not| is undefined)/g, '*');
}

function distinct<Item>(items: Item[], keyOf: (item: Item) => string): [key: string, item: Item][] {
  const byKey = new Map<string, Item>();
  for (const item of items) {
    if (byKey.size >= MOST_OF_A_KIND) break;
    const key = keyOf(item);
    if (!byKey.has(key)) byKey.set(key, item);
  }
  return [...byKey];
}

const excludedPatterns = ({ flow }: FlowContext, type: 'no_console_errors' | 'no_failed_requests'): string[] =>
  flow.assertions.flatMap((one) => (one.type === type ? (one.exclude ?? []) : []));

/** Exceptions come first, whether nothing caught them or a framework did. */
async function errorProblems(ctx: FlowContext): Promise<BrowserProblem[]> {
  const isToldAsRequest = ({ refusedScript }: ConsoleEntry) =>
    refusedScript && unexpectedFailures(ctx).some(({ url, refusal }) => refusal && url === refusedScript);
  const errors = scriptErrors(ctx)
    .filter(notExcludedBy(excludedPatterns(ctx, 'no_console_errors')))
    .filter((error) => !isToldAsRequest(error));
  const sources = new SourceLocator(ctx);
  const isThrown = ({ uncaught, exception }: ConsoleEntry) => Boolean(uncaught || exception);
  const lineOf = ({ text, exception }: ConsoleEntry) => exception ?? text.split('\n')[0] ?? '';
  const keyOf = (error: ConsoleEntry) =>
    `${isThrown(error)} ${error.exception ? 'Uncaught ' : ''}${stable(ctx, lineOf(error))}`;
  const problemOf = async ([key, error]: [string, ConsoleEntry], index: number): Promise<BrowserProblem> => {
    const source = index < MOST_LOCATED ? await sources.locate(error) : undefined;
    const summary = ctx.withSource(ctx.quote(lineOf(error), 200), source);
    const isFatal = error.uncaught || error.refusedScript || (await isUnhandled(error, sources));
    return { kind: isFatal ? 'uncaught' : 'console', key, summary };
  };
  const thrown = errors.filter(isThrown).sort((one, other) => Number(!one.uncaught) - Number(!other.uncaught));
  const kinds = [thrown, errors.filter((one) => !isThrown(one))];
  return Promise.all(kinds.flatMap((some) => distinct(some, keyOf).map(problemOf)));
}

async function requestProblems(ctx: FlowContext): Promise<BrowserProblem[]> {
  const isExcluded = excluder(excludedPatterns(ctx, 'no_failed_requests'));
  const failed = unexpectedFailures(ctx).filter(({ url }) => !isExcluded(url));
  const keyOf = ({ method, url, status }: RequestEntry) =>
    `${method} ${stable(ctx, url.split('?')[0] ?? '').replace(/\/\d+(?=\/|$)/g, '/*')} ${status || 'dropped'}`;
  const problems = distinct(failed, keyOf).map(async ([key, request], index): Promise<BrowserProblem> => {
    const reason = index < MOST_LOCATED ? await refusalReason(ctx, request) : undefined;
    const summary = describeRequest(ctx, request) + (reason ? `: ${reason}` : '');
    return { kind: request.resourceType === 'document' ? 'page' : 'request', key, summary, status: request.status };
  });
  return Promise.all(problems);
}

/** All that went wrong in a flow, each once. What the flow expects or excludes is left out. */
export async function problemsOf(ctx: FlowContext): Promise<BrowserProblem[]> {
  const screen = errorScreen(ctx, await ctx.ask('facts'));
  const errors = await errorProblems(ctx);
  return [
    ...errors.filter(({ kind }) => kind === 'uncaught'),
    ...(await requestProblems(ctx)),
    ...(screen.ok ? [] : [{ kind: 'page' as const, key: 'error screen', summary: screen.failure.summary }]),
    ...errors.filter(({ kind }) => kind === 'console'),
  ];
}
