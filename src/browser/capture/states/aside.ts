import type { Route } from 'playwright-core';
import type { BrowserProblem } from '../../../core/capture.ts';
import { requestMayWrite } from '../../../core/writes.ts';
import { swallow } from '../../../host/debug-log.ts';
import { FlowContext } from '../../flow/flow-context.ts';
import { problemsOf } from '../../inspect/problems.ts';
import { untraced } from '../../playwright.ts';
import { NO_CONTENT } from '../../reach/restrain.ts';
import { FlowLog } from '../../session/flow-log.ts';

/** The browser says this when a page resizes within one frame, which a new size of the window brings about by chance. */
const RESIZE_NOTICE = /ResizeObserver loop/;

/**
 * Does to a flow's page what nobody asked for. The page is not left, nothing is written, and the flow's log is not touched.
 * Returns what went wrong meanwhile.
 */
export async function aside(
  flowContext: FlowContext,
  work: (ctx: FlowContext) => Promise<void>,
): Promise<BrowserProblem[]> {
  const { shared, session, flow, folder, page } = flowContext;
  const { recorder, dialogAnswer } = session;
  const flowLog = recorder.log;
  let hasHeld = false;
  const hold = (route: Route) => {
    const request = route.request();
    const leaves = request.isNavigationRequest() && !request.frame().parentFrame();
    const isHeld = leaves || requestMayWrite(request.method(), request.url(), request.postData() ?? undefined);
    hasHeld ||= isHeld && /^(?:fetch|xhr|document)$/.test(request.resourceType());
    return (isHeld ? route.fulfill({ status: NO_CONTENT }) : route.fallback()).catch(swallow);
  };
  recorder.log = new FlowLog(shared.settings);
  session.dialogAnswer = { accept: false };
  try {
    await untraced(page, () => page.route('**/*', hold));
    const ctx = new FlowContext(shared, session, flow, folder);
    await ctx.look();
    await work(ctx);
    // An answer of our making may have sent the app down a path for which it is not to blame.
    const problems = hasHeld ? [] : await problemsOf(ctx);
    return problems.filter(
      ({ kind, status, summary }) =>
        (kind === 'uncaught' && !RESIZE_NOTICE.test(summary)) || (kind === 'request' && status),
    );
  } finally {
    await untraced(page, () => page.unroute('**/*', hold)).catch(swallow);
    recorder.log = flowLog;
    session.dialogAnswer = dialogAnswer;
  }
}
