import { setTimeout as sleep } from 'node:timers/promises';
import { decodeHTML } from 'entities';
import type { RequestEntry } from '../../core/capture.ts';
import type { Cause } from '../../core/finding.ts';
import { describeRequest, scriptErrors, unexpectedFailures } from '../assertions/logs.ts';
import { errorScreen } from '../assertions/page.ts';
import { isBadNews } from '../assertions/tone.ts';
import type { CheckFailure } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { PageFacts } from '../inpage/inspector/page-facts.ts';
import { askAbout } from '../inspect/locate.ts';
import { untraced } from '../playwright.ts';
import { isLibrary, type SourceLocator } from './source-map.ts';

/** What diagnosis has to go on. A frozen page gives no facts. */
export interface DiagnosisInput {
  ctx: FlowContext;
  failure: CheckFailure;
  facts?: PageFacts;
  sources: SourceLocator;
  restoredLogin: boolean;
}

type CauseDetector = (input: DiagnosisInput) => Promise<Cause | undefined> | Cause | undefined;

const AUTH_ADDRESS = /auth|session|token|log-?in|sign-?in|refresh|\/me\b|whoami|\/user|account/i;
const SIGN_IN_PAGE = /\/(?:log-?in|sign-?in|auth)\b/i;
const HANGING_MS = 1500;
const BODY_MS = 300;

/** What the server said with its refusal, if that is short enough to be a reason. */
export async function refusalReason(ctx: FlowContext, request: RequestEntry): Promise<string | undefined> {
  const response = ctx.logs.map(({ refusals }) => refusals.get(request)).find(Boolean);
  if (!response || request.outcome !== 'finished') return undefined;
  const body = untraced(ctx.page, () => response.text()).catch(() => '');
  const text = await Promise.race([body, sleep(BODY_MS, '', { ref: false })]);
  const bare = text.length > 20_000 ? '' : text.replace(/<(script|style|title)\b.*?<\/\1>|<[^>]*>/gis, ' ');
  return ctx.quote(decodeHTML(bare), 120) || undefined;
}

const staleSession: CauseDetector = ({ ctx, restoredLogin, facts }) => {
  if (!restoredLogin) return undefined;
  const refusal = unexpectedFailures(ctx).find(
    ({ status, url }) => [401, 403].includes(status) && AUTH_ADDRESS.test(url),
  );
  if (!refusal && !SIGN_IN_PAGE.test(facts?.url ?? '')) return undefined;
  const sign = refusal ? describeRequest(ctx, refusal) : 'the app asks to sign in';
  return {
    code: 'stale_session',
    summary: `The saved login "${ctx.flow.useState}" seems to have expired: ${sign}.`,
    evidence: { url: ctx.shortUrl(refusal?.url ?? facts?.url ?? ''), status: refusal?.status },
    suggestion: 'Run the flow that saves it again.',
  };
};

const blockingOverlay: CauseDetector = ({ ctx, facts, failure }) => {
  const overlay = facts?.openDialogs.at(-1);
  if (!overlay || facts?.errorScreen || !/^(?:selector_|timeout)/.test(failure.type)) return undefined;
  return {
    code: 'blocking_overlay',
    summary: `The ${overlay.kind} ${ctx.quote(overlay.selector, 80)} is open.`,
    evidence: { viewport_coverage: overlay.viewportCoverage },
    suggestion: 'Close it in a step, or fix what opens it.',
  };
};

const frameworkError: CauseDetector = ({ ctx, facts, failure }) => {
  const screen = facts && errorScreen(ctx, facts);
  if (!screen || screen.ok || screen.failure.summary === failure.summary) return undefined;
  return { code: 'error_screen', summary: screen.failure.summary, evidence: {}, suggestion: screen.failure.hint };
};

const consoleErrors: CauseDetector = async ({ ctx, failure, facts, sources }) => {
  if (failure.errors) return undefined;
  const errors = scriptErrors(ctx);
  const first = errors.find(({ uncaught }) => uncaught) ?? errors[0];
  if (!first) return undefined;
  const source = await sources.locate(first);
  const isOnScreen = first.text
    .split('\n')
    .some((line) => line.length > 20 && facts?.errorScreen?.includes(line.trim()));
  // A bundler's own stack would point away from the file that its error screen names.
  if (isOnScreen && (!source || isLibrary(source))) return undefined;
  return {
    code: 'prior_console_errors',
    summary: ctx.withSource(ctx.quote(first.text.split(/\n\s+at /)[0] ?? '', 200), source),
    evidence: { count: errors.length },
    suggestion: 'Fix this error first.',
  };
};

const plainRejection: CauseDetector = ({ ctx }) => {
  const reason = ctx.activity.top?.probe?.rejectedWith;
  if (!reason || !ctx.log.errors.some(({ uncaught, stack }) => uncaught && !stack)) return undefined;
  const summary = `A promise was rejected with ${ctx.quote(reason)}`;
  return { code: 'plain_rejection', summary, evidence: {}, suggestion: 'Handle it, or fix what it reports.' };
};

const failedRequests: CauseDetector = async ({ ctx, failure }) => {
  const failed = unexpectedFailures(ctx).filter((request) => !failure.requests?.includes(request));
  const weight = ({ resourceType, status }: RequestEntry) =>
    Number(/^(?:fetch|xhr|document|script)$/.test(resourceType)) * 2 + Number(status >= 500 || status === 0);
  const [worst] = failed.toSorted((one, other) => weight(other) - weight(one));
  if (!worst) return undefined;
  const reason = await refusalReason(ctx, worst);
  return {
    code: 'failed_request',
    summary: `${describeRequest(ctx, worst)}${reason ? `: ${reason}` : ''}`,
    evidence: { count: failed.length },
    suggestion: 'Fix this request first.',
  };
};

const hangingRequest: CauseDetector = ({ ctx, failure }) => {
  const isHanging = (one: RequestEntry) => Date.now() - one.at > HANGING_MS && !failure.requests?.includes(one);
  const open = ctx.activity.awaitedRequests().find(isHanging);
  if (!open) return undefined;
  return {
    code: 'pending_request',
    summary: `${open.method} ${ctx.shortUrl(open.url)} is still open.`,
    evidence: { open_ms: Date.now() - open.at },
    suggestion: 'Fix the endpoint, or raise "timeout".',
  };
};

const dismissedDialog: CauseDetector = ({ ctx }) => {
  const dialog = ctx.log.dialogs.findLast(({ accepted, type }) => !accepted || type === 'alert');
  if (!dialog) return undefined;
  return {
    code: 'dialog_dismissed',
    summary: `The page's ${dialog.type} "${ctx.quote(dialog.message, 100)}" was dismissed.`,
    evidence: {},
    suggestion: dialog.type === 'alert' ? 'Fix what it reports.' : 'Set "dialog": "accept" on the step that opens it.',
  };
};

const invalidField: CauseDetector = ({ ctx, facts }) => {
  if (!facts?.invalidField) return undefined;
  const { selector, message } = facts.invalidField;
  const summary = `The browser will not send the form: ${ctx.quote(selector, 80)} says "${ctx.quote(message, 100)}"`;
  return { code: 'invalid_field', summary, evidence: {}, suggestion: 'Fill the field in, or fix its constraint.' };
};

const complaint: CauseDetector = async ({ ctx, facts, failure }) => {
  if (!facts || facts.errorScreen || !ctx.beforeInput) return undefined;
  const known = new Set(ctx.beforeInput.text);
  const line = (await ctx.ask('reading')).text.find((one) => one.length < 200 && !known.has(one) && isBadNews(one));
  const said = ctx.quote(line ?? '', 120);
  if (failure.summary.includes(said)) return undefined;
  return { code: 'page_message', summary: `The page says "${said}"`, evidence: {}, suggestion: 'Fix what it reports.' };
};

const otherTab: CauseDetector = ({ ctx }) => {
  const tab = ctx.session.context.pages().at(-1);
  if (!tab || tab === ctx.page) return undefined;
  const summary = `Another tab is open, at ${ctx.shortUrl(tab.url())}.`;
  return { code: 'other_tab', summary, evidence: {}, suggestion: 'Add a "switch_tab" step to continue there.' };
};

const insideFrame: CauseDetector = async ({ ctx, failure: { lost } }) => {
  const frames = lost && !lost.frame ? Math.min(5, ctx.page.mainFrame().childFrames().length) : 0;
  for (let index = 0; index < frames; index++) {
    const frame = `iframe >> nth=${index}`;
    const asked = await askAbout(ctx, { ...lost, frame }, 'count');
    if (!asked.ok || asked.value.answer === 0) continue;
    const suggestion = `Add "frame": "${frame}".`;
    return { code: 'inside_frame', summary: 'The target is inside an iframe.', evidence: {}, suggestion };
  }
  return undefined;
};

/** In order of priority. */
const DETECTORS = [
  staleSession,
  blockingOverlay,
  frameworkError,
  consoleErrors,
  plainRejection,
  failedRequests,
  hangingRequest,
  dismissedDialog,
  invalidField,
  insideFrame,
  otherTab,
  complaint,
];

export async function findCauses(input: DiagnosisInput): Promise<Cause[]> {
  const usable = input.facts ? DETECTORS : DETECTORS.filter((detector) => detector !== insideFrame);
  const found = await Promise.allSettled(usable.map(async (detector) => detector(input)));
  // A cause that cannot be looked into must not cost the finding.
  return found.flatMap((one) => (one.status === 'fulfilled' && one.value ? [one.value] : [])).slice(0, 4);
}
