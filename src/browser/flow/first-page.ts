import { DefectError } from '../../core/defect.ts';
import { StepFailed } from '../failure.ts';
import type { BrowserSession } from '../session/session.ts';
import { navigationUrl, openPage } from '../steps/navigate.ts';
import { pause } from '../waiting/wait.ts';
import type { FlowContext } from './flow-context.ts';

export interface FirstPageOptions {
  /** Where a flow that does not navigate starts, if no page is open. */
  resumeAt: string;
  visitsBase: boolean;
  isRetry: boolean;
}

/** The session's address; undefined on a blank tab or on the browser's error page. */
export function appUrlOf(session: BrowserSession | undefined): string | undefined {
  const url = session?.page.url();
  return url && /^(?:https?|file):/.test(url) ? url : undefined;
}

/** Opens the page that a flow starts on. An app that gives no answer at all is down, not wrong. */
async function openApp(ctx: FlowContext, url: string): Promise<void> {
  try {
    await openPage(ctx, url);
  } catch (error) {
    if (!(error instanceof StepFailed) || ctx.log.requests.some(({ status }) => status > 0)) throw error;
    throw new DefectError(
      'app_unreachable',
      `The app at ${url} is not answering: ${error.message}`,
      'Start or restart it. If it is still compiling its first page, run again or raise "timeout".',
    );
  }
}

/** A flow need not navigate: it starts on `baseUrl`, or on the page that the flow before it left. */
export async function openFirstPage(
  ctx: FlowContext,
  { resumeAt, visitsBase, isRetry }: FirstPageOptions,
): Promise<void> {
  const { baseUrl } = ctx.shared;
  const [first] = ctx.flow.steps;
  ctx.deadline = Date.now() + ctx.flow.timeoutMs;
  if (first?.action !== 'navigate') {
    if (isRetry || !appUrlOf(ctx.session)) await openApp(ctx, resumeAt);
    return;
  }
  // As in Verfix, the first visit is to `baseUrl`, which may set a cookie that the flow relies on.
  if (visitsBase && navigationUrl(first, baseUrl) !== new URL(baseUrl).href) {
    await openApp(ctx, baseUrl).catch((error) => {
      if (!(error instanceof StepFailed)) throw error;
    });
    if (appUrlOf(ctx.session)) await pause(ctx, 'input');
  }
  ctx.session.recorder.awaitingFirstPage = ctx.page.url() !== 'about:blank';
  ctx.log.restartAt([]);
}
