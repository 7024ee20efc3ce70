import type { ConsoleMessage, Route } from 'playwright-core';
import { requestMayWrite } from '../../../core/writes.ts';
import { swallow } from '../../../host/debug-log.ts';
import { FlowContext } from '../../flow/flow-context.ts';
import { RELEASE_EVENT } from '../../inpage/protocol.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../../inspect/ask.ts';
import { pageScriptCall, untraced } from '../../playwright.ts';
import { hearHeld, NO_CONTENT } from '../../reach/restrain.ts';
import { FlowLog } from '../../session/flow-log.ts';
import { frameOf } from '../../session/recorder.ts';
import { WHOLE_PAGE_MS } from '../screenshot.ts';

/**
 * Does to a flow's page what nobody asked for. The page is not left, nothing is written, and its storage is put back.
 * `work` gets a log of its own, whose `held` has the requests to the app that were never sent.
 */
export async function harmlessly(flowContext: FlowContext, work: (ctx: FlowContext) => Promise<void>): Promise<void> {
  const { shared, session, flow, folder, page } = flowContext;
  const { recorder, dialogAnswer } = session;
  const [flowLog, log, protocol] = [recorder.log, new FlowLog(shared.settings), await session.protocol()];
  const inPage = (expression: string) =>
    withinLimit(
      SHORTEST_SILENCE_MS,
      untraced(page, () => protocol.send('Runtime.evaluate', { expression, silent: true })),
    );
  const note = (method: string, address: string) => {
    if (address.startsWith(new URL(shared.baseUrl).origin)) log.held.add(`${method} ${new URL(address).pathname}`);
  };
  const hear = (message: ConsoleMessage) => hearHeld(message, note);
  // For what the page's script cannot hold back: a navigation, a frame's request, a `fetch` that was put by.
  const hold = (route: Route) => {
    const request = route.request();
    if (request.isNavigationRequest() && !frameOf(request)?.parentFrame())
      return route.fulfill({ status: NO_CONTENT }).catch(swallow);
    if (!requestMayWrite(request.method(), request.url(), request.postData() ?? undefined))
      return route.fallback().catch(swallow);
    note(request.method(), request.url());
    // It stays unanswered: an answer of our making would send the app down a path for which it is not to blame.
    recorder.open.delete(request);
  };
  recorder.log = log;
  session.dialogAnswer = { accept: false };
  const ctx = new FlowContext(shared, session, flow, folder);
  ctx.deadline = Date.now() + WHOLE_PAGE_MS;
  page.on('console', hear);
  try {
    await untraced(page, () => page.route('**/*', hold));
    await inPage(await pageScriptCall('restraint', 'briefly'));
    await ctx.ask('keepStorage');
    await ctx.look();
    await work(ctx);
    await ctx.ask('restoreStorage');
  } finally {
    page.off('console', hear);
    await inPage(`dispatchEvent(new Event('${RELEASE_EVENT}'))`).catch(swallow);
    await untraced(page, () => page.unroute('**/*', hold)).catch(swallow);
    recorder.log = flowLog;
    session.dialogAnswer = dialogAnswer;
  }
}
