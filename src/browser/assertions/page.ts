import { requestFailed } from '../../core/capture.ts';
import { fails, type Observation, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { PageFacts } from '../inpage/inspector/page-facts.ts';
import { unreachable } from '../steps/navigate.ts';
import type { AssertionHandler } from './handler.ts';
import { isExpected } from './logs.ts';

/** Once a screen has named the file and line, its excerpt of that file adds only bytes. */
const CODE_EXCERPT = / (?:> )?\d+ [|│] /;
const FILE_AND_LINE = /\.\w+(?::| \()\d+:\d+/;

export const urlContains: AssertionHandler<'url_contains'> = async ({ value }, ctx) => {
  const url = ctx.page.url();
  // The address bar shows "/café" for "/caf%C3%A9".
  if (url.includes(value) || url.includes(encodeURI(value))) return OK;
  const summary = `The address is ${ctx.shortUrl(url, 200)}, which lacks "${ctx.quote(value)}".`;
  return fails('url_mismatch', summary, 'Fix the route or the redirect, or the step that should lead there.');
};

export const titleContains: AssertionHandler<'title_contains'> = async ({ value }, ctx) => {
  const title = await ctx.ask('title');
  const comparable = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
  if (comparable(title).includes(comparable(value))) return OK;
  const summary = `The title is "${ctx.quote(title)}", which lacks "${ctx.quote(value)}".`;
  return fails('text_mismatch', summary, 'Fix the title, or the expected text if the change was meant.');
};

export function errorScreen(ctx: FlowContext, { errorScreen }: PageFacts): Observation {
  if (!errorScreen) return OK;
  const said = errorScreen.replaceAll(`${ctx.shared.cwd}/`, '');
  const [opening = ''] = said.split(CODE_EXCERPT);
  const summary = `The page shows an error screen: ${ctx.quote(FILE_AND_LINE.test(opening) ? opening : said, 320)}`;
  return fails('assertion_failed', summary, 'Fix the error that it names.');
}

/** Fails on the browser's own error page, and on a status of `lowestBad` or above that the flow does not expect. */
export function errorPage(ctx: FlowContext, facts: PageFacts, lowestBad = 400): Observation {
  const isBrowserError = facts.url.startsWith('chrome-error:');
  const request = ctx.log.requests.findLast((one) => one.resourceType === 'document' && requestFailed(one));
  if (!isBrowserError && (facts.status < lowestBad || (request && isExpected(ctx, request)))) return OK;
  const defect = request && unreachable(ctx, request);
  if (defect) throw defect;
  const outcome =
    request?.status || facts.status ? `answered ${request?.status || facts.status}` : `failed: ${request?.error}`;
  const summary = `The page is an error page: ${ctx.shortUrl(request?.url ?? facts.url)} ${outcome}.`;
  return fails('assertion_failed', summary, "Fix the route; the server's log says why.", {
    requests: request && [request],
  });
}

export function blankPage({ blank }: PageFacts): Observation {
  return blank ? fails('assertion_failed', 'The page is blank.', 'Fix what keeps the app from rendering.') : OK;
}

export const pageLoaded: AssertionHandler<'page_loaded'> = async (_, ctx) => {
  const facts = await ctx.ask('facts');
  return [errorScreen(ctx, facts), errorPage(ctx, facts), blankPage(facts)].find(({ ok }) => !ok) ?? OK;
};
