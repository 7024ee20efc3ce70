import { requestFailed } from '../../core/capture.ts';
import { fails, HOLDS, type Observation } from '../failure.ts';
import type { PageFacts } from '../inpage/inspector/page-facts.ts';
import type { FlowContext } from '../scene.ts';
import { unreachable } from '../steps/navigate.ts';
import type { AssertionHandler } from './handler.ts';
import { isExpected } from './logs.ts';

/** Once a screen has named the file and line, its excerpt of that file adds only bytes. */
const CODE_EXCERPT = / (?:> )?\d+ [|│] /;
const FILE_AND_LINE = /\.\w+(?::| \()\d+:\d+/;

export const urlContains: AssertionHandler<'url_contains'> = async ({ value }, scene) => {
  const url = scene.page.url();
  // The address bar shows "/café" for "/caf%C3%A9".
  if (url.includes(value) || url.includes(encodeURI(value))) return HOLDS;
  const summary = `The address is ${scene.shortUrl(url, 200)}, which lacks "${scene.quote(value)}".`;
  return fails('url_mismatch', summary, 'Fix the route or the redirect, or the step that should lead there.');
};

export const titleContains: AssertionHandler<'title_contains'> = async ({ value }, scene) => {
  const title = await scene.ask('title');
  const comparable = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
  if (comparable(title).includes(comparable(value))) return HOLDS;
  const summary = `The title is "${scene.quote(title)}", which lacks "${scene.quote(value)}".`;
  return fails('text_mismatch', summary, 'Fix the title, or the expected text if the change was meant.');
};

export function errorScreen(scene: FlowContext, { errorScreen }: PageFacts): Observation {
  if (!errorScreen) return HOLDS;
  const said = errorScreen.replaceAll(`${scene.stage.cwd}/`, '');
  const [opening = ''] = said.split(CODE_EXCERPT);
  const summary = `The page shows an error screen: ${scene.quote(FILE_AND_LINE.test(opening) ? opening : said, 320)}`;
  return fails('assertion_failed', summary, 'Fix the error that it names.');
}

/** Fails on the browser's own error page, and on a status of `lowestBad` or above that the flow does not expect. */
export function errorPage(scene: FlowContext, facts: PageFacts, lowestBad = 400): Observation {
  const isBrowserError = facts.url.startsWith('chrome-error:');
  const request = scene.log.requests.findLast((one) => one.resourceType === 'document' && requestFailed(one));
  if (!isBrowserError && (facts.status < lowestBad || (request && isExpected(scene, request)))) return HOLDS;
  const defect = request && unreachable(scene, request);
  if (defect) throw defect;
  const outcome =
    request?.status || facts.status ? `answered ${request?.status || facts.status}` : `failed: ${request?.error}`;
  const summary = `The page is an error page: ${scene.shortUrl(request?.url ?? facts.url)} ${outcome}.`;
  return fails('assertion_failed', summary, "Fix the route; the server's log says why.", {
    requests: request && [request],
  });
}

export function blankPage({ blank }: PageFacts): Observation {
  return blank ? fails('assertion_failed', 'The page is blank.', 'Fix what keeps the app from rendering.') : HOLDS;
}

export const pageLoaded: AssertionHandler<'page_loaded'> = async (_, scene) => {
  const facts = await scene.ask('facts');
  return [errorScreen(scene, facts), errorPage(scene, facts), blankPage(facts)].find(({ holds }) => !holds) ?? HOLDS;
};
