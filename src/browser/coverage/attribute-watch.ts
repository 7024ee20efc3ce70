import type { CDPSession } from 'playwright-core';
import type { CoverageSink } from '../../core/coverage.ts';

const WORLD = 'looksee-attributes';
const TELL = 'lookseeTriggered';

/** Runs in a world that the page cannot see, and listens before any of the page's code can stop an event. */
const LISTEN = `(attributes) => {
  for (const { name, events, keys, isPageWide } of attributes) {
    const hear = (event) => {
      const pressed = (event.key + event.code).toString().toLowerCase();
      if (keys.length > 0 && !keys.some((key) => pressed.includes(key))) return;
      const elements = isPageWide ? document.querySelectorAll('[' + CSS.escape(name) + ']') : event.composedPath();
      for (const element of elements) {
        if (!element.hasAttribute?.(name)) continue;
        const names = ['id', 'name', 'aria-label', 'title'].map((one) => element.getAttribute(one));
        const words = [...names, element.textContent.trim().slice(0, 2000)].join(' ');
        ${TELL}(JSON.stringify([name, element.getAttribute(name), words]));
      }
    };
    for (const type of events) addEventListener(type, hear, true);
  }
}`;

/** Tells a coverage sink of each event in a tab that comes to an attribute which it wants watched. */
export async function watchAttributes(protocol: CDPSession, coverageSink: CoverageSink): Promise<void> {
  const { attributes } = coverageSink.wants;
  if (attributes.length === 0) return;
  protocol.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === TELL) coverageSink.triggered(...(JSON.parse(payload) as [string, string, string]));
  });
  const source = `(${LISTEN})(${JSON.stringify(attributes)})`;
  await Promise.all([
    protocol.send('Runtime.enable'),
    protocol.send('Runtime.addBinding', { name: TELL, executionContextName: WORLD }),
    protocol.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD, runImmediately: true }),
  ]);
}
