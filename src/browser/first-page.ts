import { DefectError } from '../core/defect.ts';
import { StepFailed } from './failure.ts';
import type { FlowContext } from './scene.ts';
import type { BrowserSession } from './session.ts';
import { addressOf, openPage } from './steps/navigate.ts';
import { pause } from './wait.ts';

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
async function openApp(scene: FlowContext, url: string): Promise<void> {
  try {
    await openPage(scene, url);
  } catch (error) {
    if (!(error instanceof StepFailed) || scene.log.requests.some(({ status }) => status > 0)) throw error;
    throw new DefectError(
      'app_unreachable',
      `The app at ${url} is not answering: ${error.message}`,
      'Start or restart it. If it is still compiling its first page, run again or raise "timeout".',
    );
  }
}

/** A flow need not navigate: it starts on `baseUrl`, or on the page that the flow before it left. */
export async function openFirstPage(
  scene: FlowContext,
  { resumeAt, visitsBase, isRetry }: FirstPageOptions,
): Promise<void> {
  const { baseUrl } = scene.stage;
  const [first] = scene.flow.steps;
  scene.deadline = Date.now() + scene.flow.timeoutMs;
  if (first?.action !== 'navigate') {
    if (isRetry || !appUrlOf(scene.session)) await openApp(scene, resumeAt);
    return;
  }
  // As in Verfix, the first visit is to `baseUrl`, which may set a cookie that the flow relies on.
  if (visitsBase && addressOf(first, baseUrl) !== new URL(baseUrl).href) {
    await openApp(scene, baseUrl).catch((error) => {
      if (!(error instanceof StepFailed)) throw error;
    });
    if (appUrlOf(scene.session)) await pause(scene, 'input');
  }
  scene.session.recorder.awaitingFirstPage = scene.page.url() !== 'about:blank';
  scene.log.restartAt([]);
}
