import fs from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Result, RunOptions } from 'axe-core';
import { DefectError } from '../../core/defect.ts';
import { plural } from '../../core/text.ts';
import { fails, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { notFound } from '../inspect/locate.ts';
import { untraced } from '../playwright.ts';
import type { AssertionHandler } from './handler.ts';

const WCAG_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
const IMPACTS = ['minor', 'moderate', 'serious', 'critical'];

interface Audit {
  violations: (Pick<Result, 'id' | 'impact' | 'help'> & { targets: string[] })[];
  rules: number;
}

/** Runs axe-core in a world of its own, out of reach of the page's scripts and its content security policy. */
async function audit(ctx: FlowContext, selector: string | undefined, options: RunOptions): Promise<Audit | null> {
  const axe = await fs.readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
  const protocol = await ctx.session.protocol();
  const { frameTree } = await protocol.send('Page.getFrameTree');
  const world = await protocol.send('Page.createIsolatedWorld', { frameId: frameTree.frame.id });
  const scope = JSON.stringify(selector ?? 'html');
  const { result, exceptionDetails } = await protocol.send('Runtime.evaluate', {
    contextId: world.executionContextId,
    awaitPromise: true,
    returnByValue: true,
    expression: `${axe};
      document.querySelector(${scope}) && axe.run(${selector ? scope : 'document'}, ${JSON.stringify(options)}).then((found) => ({
        rules: found.violations.length + found.passes.length + found.incomplete.length + found.inapplicable.length,
        violations: found.violations.map(({ id, impact, help, nodes }) =>
          ({ id, impact, help, targets: nodes.map(({ target }) => target.join(' ')) })),
      }))`,
  });
  if (!exceptionDetails) return result.value;
  const reason = ctx.quote(exceptionDetails.exception?.description?.split('\n')[0] ?? exceptionDetails.text);
  throw new DefectError(
    'config_validation_failed',
    `axe-core could not run: ${reason}`,
    'Check "selector" and "tags".',
  );
}

export const noAccessibilityViolations: AssertionHandler<'no_accessibility_violations'> = async (assertion, ctx) => {
  const { selector, tags = WCAG_AA, exclude = [], impact = 'minor' } = assertion;
  const options: RunOptions = { runOnly: { type: 'tag', values: tags }, iframes: false, resultTypes: ['violations'] };
  const found = await untraced(ctx.page, () => audit(ctx, selector, options));
  if (!found) return notFound(ctx, { selector });
  if (found.rules === 0) {
    const message = `No axe-core rule has the tags ${tags.join(', ')}.`;
    throw new DefectError('config_validation_failed', message, 'Use tags such as wcag2aa or best-practice.');
  }
  const rank = (level: unknown) => IMPACTS.indexOf(String(level ?? 'minor'));
  const violations = found.violations
    .filter((one) => rank(one.impact) >= rank(impact) && !exclude.includes(one.id))
    .sort((one, other) => rank(other.impact) - rank(one.impact));
  if (violations.length === 0) return OK;
  const listed = violations
    .slice(0, 4)
    .map(({ id, help, targets }) => `${id} at ${ctx.quote(targets[0] ?? '', 60)} (${help})`);
  const summary = `${plural(violations.length, 'accessibility rule')} broken: ${listed.join('; ')}.`;
  return fails('assertion_failed', summary, 'Fix the markup, or list a rule under "exclude".');
};
