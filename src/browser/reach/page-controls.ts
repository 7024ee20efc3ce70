import { couldWrite } from '../../core/capture.ts';
import type { PageControls } from '../../core/control.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { withinLimit } from '../inspect/ask.ts';
import { listenersOf } from './listeners.ts';

const MOST_CONTROLS = 120;

function worstStatus({ log, inputAt }: FlowContext): number {
  const page = log.requests.findLast(({ resourceType }) => resourceType === 'document');
  const sent = log.requests.filter((request) => request.at >= inputAt && couldWrite(request));
  return Math.max(page?.status ?? 0, ...sent.map(({ status }) => status));
}

/** What could be acted on next; undefined if the page is not the app's, or does not say. */
export async function pageControls(ctx: FlowContext): Promise<PageControls | undefined> {
  const { origin } = new URL(ctx.shared.baseUrl);
  const local = (url?: string) => (url?.startsWith(`${origin}/`) ? url.slice(origin.length) : undefined);
  const route = local(ctx.page.url());
  if (!route) return undefined;
  try {
    const heard = await withinLimit(ctx.patienceMs(), listenersOf(ctx));
    const found = await ctx.ask('actionables', { options: { heard, most: MOST_CONTROLS } });
    const controls = found.map((one) => ({ ...one, href: local(one.href) }));
    const dialogs = ctx.log.dialogs.filter(({ at }) => at >= ctx.inputAt).map(({ message }) => message);
    return {
      route,
      controls: controls.filter(({ kind, href }) => kind !== 'link' || href),
      links: await ctx.ask('links'),
      text: [...(await ctx.ask('reading')).text, ...dialogs],
      status: worstStatus(ctx),
    };
  } catch {
    return undefined;
  }
}
