import { html, serveApp } from './app.js';
import { makeProject } from './project.js';

export const seesText = (id, value, more) => ({ id, assertions: [{ type: 'text_visible', value }], ...more });

/** A project whose one flow passes against a served page. */
export async function greenProject(routes = {}, config = {}) {
  const { url } = await serveApp({ '/': html('<h1>Hello</h1>'), ...routes });
  return makeProject({ 'looksee.config.json': { baseUrl: url, flows: [seesText('home', 'Hello')], ...config } });
}

/** A project whose flow waits until `release` is called. `arrived` resolves once the browser is on the page. */
export async function waitingProject() {
  const held = [];
  let isReleased = false;
  let arrive;
  const arrived = new Promise((resolve) => {
    arrive = resolve;
  });
  const gate = (_, response) => {
    arrive();
    if (isReleased) response.end();
    else held.push(response);
  };
  const page = html('<p></p>', `fetch('/gate').then(() => { $('p').textContent = 'Hello'; });`);
  const folder = await greenProject({ '/': page, '/gate': gate }, { timeout: 60_000 });
  const release = () => {
    isReleased = true;
    for (const response of held) response.end();
  };
  return { folder, arrived, release };
}
