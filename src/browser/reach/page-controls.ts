import type { PageControls, PageListener } from '../../core/control.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';

const MOST_CONTROLS = 120;

/**
 * Runs in the page's own world, with the console's `getEventListeners`. React, Preact, Vue, Svelte and Solid keep the
 * app's handlers on the element, and listen with functions of their own. AngularJS, Alpine and Stimulus name them in
 * attributes.
 */
const LISTENERS = `(() => {
  const heard = {};
  [...document.querySelectorAll('*')].slice(0, 5000).forEach((element, index) => {
    const own = [];
    const add = (name, handler) => {
      const type = name.toLowerCase().replace(/^(?:on|__|\\$\\$)|false$/g, '').replace('doubleclick', 'dblclick');
      if (typeof handler === 'function') own.push({ type, code: String(handler).slice(0, 600) });
    };
    for (const key of Reflect.ownKeys(element)) {
      const [name, value] = [key.description ?? key, element[key]];
      if (/^__reactProps|^_vei$|^(?:l|_listeners|events)$/.test(name)) {
        for (const [event, handler] of Object.entries(value ?? {})) add(event, handler?.value ?? handler);
      } else if (/^(?:__|\\$\\$)[a-z]+$/.test(name)) add(name, value?.[0] ?? value);
    }
    for (const { name, value } of element.attributes) {
      const [isHandler, type = 'click'] = /^(?:(?:ng-|x-on:|@)(click|dblclick|submit|change|key\\w+)|data-action$)/.exec(name) ?? [];
      if (isHandler) own.push({ type, code: value.slice(0, 600) });
    }
    const isRoot = Object.keys(element).some((key) => key.startsWith('__reactContainer'));
    const natives = own.length > 0 || isRoot ? [] : Object.values(getEventListeners(element)).flat();
    for (const { type, listener } of natives) add(type, listener);
    if (own.length > 0) heard[index] = own.slice(0, 8);
  });
  return heard;
})()`;

async function listenersOf({ session, page }: FlowContext): Promise<Record<number, PageListener[]>> {
  const protocol = await session.protocol();
  const asking = { expression: LISTENERS, includeCommandLineAPI: true, returnByValue: true, silent: true };
  return (await untraced(page, () => protocol.send('Runtime.evaluate', asking))).result.value ?? {};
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
    return { route, controls: controls.filter(({ kind, href }) => kind !== 'link' || href) };
  } catch {
    return undefined;
  }
}
