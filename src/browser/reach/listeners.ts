import type { PageListener } from '../../core/control.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { untraced } from '../playwright.ts';

/**
 * Runs in the page's own world, with the console's `getEventListeners`. React, Preact, Vue, Svelte and Solid keep the
 * app's handlers on the element, and listen with functions of their own. AngularJS, Alpine and Stimulus name them in
 * attributes. A delegated handler is put on the elements that it is for: jQuery keeps their selector, and plain code
 * mostly spells it out.
 */
const LISTENERS = String.raw`(() => {
  const elements = [...document.querySelectorAll('*')].slice(0, 5000);
  const heard = new Map();
  const add = (element, name, handler) => {
    const type = name.toLowerCase().replace(/^(?:on|__|\$\$)|false$/g, '').replace('doubleclick', 'dblclick');
    if (handler) heard.set(element, [...(heard.get(element) ?? []), { type, code: String(handler).slice(0, 600) }]);
  };
  const addCode = (element, name, handler) => typeof handler === 'function' && add(element, name, handler);
  const delegate = (box, selector, type, handler) => {
    try {
      for (const one of [...box.querySelectorAll(selector)].slice(0, 5)) add(one, type, handler);
    } catch {}
  };
  const addNatives = (box) => {
    const ofJquery = Object.values(window.jQuery?._data?.(box, 'events') ?? {}).flat();
    for (const { selector, origType, handler } of ofJquery)
      selector ? delegate(box, selector, origType, handler) : add(box, origType, handler);
    for (const { type, listener } of Object.values(getEventListeners(box)).flat()) {
      if (ofJquery.length > 0 && String(listener).includes('.event.dispatch')) continue;
      const named = [...String(listener).matchAll(/target\??\.(?:closest|matches)\((["'\x60])(.+?)\1/g)];
      for (const [, , selector] of named) delegate(box, selector, type, listener);
      if (named.length === 0 && type === 'click' && box.matches?.('ul, ol, table, tbody'))
        delegate(box, 'li, tbody > tr', type, listener);
      const isUnknown = /^(?!touch|focus|composition)[a-z]+$/.test(type) && !(('on' + type) in box);
      addCode(box, isUnknown ? 'unknown' : type, listener);
    }
  };
  for (const element of elements) {
    const before = heard.get(element);
    for (const key of Reflect.ownKeys(element)) {
      const [name, value] = [key.description ?? key, element[key]];
      if (/^__reactProps|^_vei$|^(?:l|_listeners|events)$/.test(name)) {
        for (const [event, handler] of Object.entries(value ?? {})) addCode(element, event, handler?.value ?? handler);
      } else if (/^(?:__|\$\$)[a-z]+$/.test(name)) addCode(element, name, value?.[0] ?? value);
    }
    for (const { name, value } of element.attributes) {
      const [isHandler, type = 'click'] = /^(?:(?:ng-|x-on:|@)(click|dblclick|submit|change|key\w+)|data-action$)/.exec(name) ?? [];
      if (isHandler) add(element, type, value);
    }
    const isRoot = Object.keys(element).some((key) => key.startsWith('__reactContainer'));
    if (heard.get(element) === before && !isRoot) addNatives(element);
  }
  addNatives(document);
  return Object.fromEntries(elements.flatMap((one, index) => (heard.has(one) ? [[index, heard.get(one).slice(0, 8)]] : [])));
})()`;

/** The listeners of the document's elements, by their number in it. */
export async function listenersOf({ session, page }: FlowContext): Promise<Record<number, PageListener[]>> {
  const protocol = await session.protocol();
  const asking = { expression: LISTENERS, includeCommandLineAPI: true, returnByValue: true, silent: true };
  return (await untraced(page, () => protocol.send('Runtime.evaluate', asking))).result.value ?? {};
}
