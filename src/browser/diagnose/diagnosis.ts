import type { Finding, PageState } from '../../core/finding.ts';
import { swallow } from '../../host/debug-log.ts';
import { describeRequest, unexpectedErrors, unexpectedFailures } from '../assertions/logs.ts';
import type { CheckFailure } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { PageFacts } from '../inpage/inspector/page-facts.ts';
import { findCauses, refusalReason } from './causes.ts';
import { SourceLocator } from './source-map.ts';
import { suggestSelectors } from './suggest.ts';

/** Turns one flow's failures into findings that name their causes. */
export class Diagnosis {
  readonly #ctx: FlowContext;
  readonly #facts: PageFacts | undefined;
  readonly #restoredLogin: boolean;
  readonly #sources: SourceLocator;
  /** The failures of a flow share their causes, so each cause is told once. */
  readonly #told = new Set<string>();

  constructor(ctx: FlowContext, facts: PageFacts | undefined, restoredLogin: boolean) {
    this.#ctx = ctx;
    this.#facts = facts;
    this.#restoredLogin = restoredLogin;
    this.#sources = new SourceLocator(ctx);
  }

  pageState(): PageState {
    const ctx = this.#ctx;
    return {
      url: ctx.quote(ctx.page.url(), 300),
      title: ctx.quote(this.#facts?.title ?? '', 80),
      openDialogs: (this.#facts?.openDialogs ?? []).map((dialog) => ({
        ...dialog,
        selector: ctx.quote(dialog.selector, 80),
        name: ctx.quote(dialog.name, 60),
      })),
      consoleErrors: unexpectedErrors(ctx).length,
      failedRequests: unexpectedFailures(ctx).length,
    };
  }

  async explain(failure: CheckFailure): Promise<Finding> {
    const ctx = this.#ctx;
    const { type, hint, selector, domSnippet, lost, errors: [error] = [], requests: [request] = [] } = failure;
    const isFirst = this.#told.size === 0;
    this.#told.add(failure.summary);
    const input = { ctx, failure, facts: this.#facts, sources: this.#sources, restoredLogin: this.#restoredLogin };
    const [found, suggestions, source, reason] = await Promise.all([
      findCauses(input),
      lost && this.#facts && suggestSelectors(ctx, lost).catch(swallow),
      error && this.#sources.locate(error),
      request && refusalReason(ctx, request),
    ]);
    const causes = found.filter(({ summary }) => !this.#told.has(summary));
    for (const { summary } of causes) this.#told.add(summary);
    return {
      code: type,
      blocking: true,
      summary: ctx.withSource(failure.summary, source) + (reason ? ` It said: ${reason}` : ''),
      hint: causes[0] ? 'Start with the cause under "findings".' : hint,
      selector,
      domSnippet,
      sourceUrl: error?.sourceUrl && ctx.quote(error.sourceUrl, 200),
      suggestions: suggestions?.length ? suggestions : undefined,
      causes: causes.length ? causes : undefined,
      pageState: isFirst ? this.pageState() : undefined,
    };
  }

  /** Trouble in a flow that passed because no assertion asks about it. */
  async unasserted(): Promise<Finding[]> {
    const ctx = this.#ctx;
    const asks = (type: string) => ctx.flow.assertions.some((assertion) => assertion.type === type);
    const error = asks('no_console_errors') ? undefined : unexpectedErrors(ctx).find(({ uncaught }) => uncaught);
    const request = asks('no_failed_requests')
      ? undefined
      : unexpectedFailures(ctx).find(
          ({ status, outcome, refusal }) => status >= 500 || outcome === 'dropped' || refusal,
        );
    const note = (summary: string, assertion: string): Finding => ({
      code: 'unasserted_error',
      blocking: false,
      summary,
      hint: `Add a ${assertion} assertion to make this fail the flow.`,
    });
    const source = error && (await this.#sources.locate(error));
    return [
      ...(error ? [note(ctx.withSource(ctx.quote(error.text), source), 'no_console_errors')] : []),
      ...(request ? [note(describeRequest(ctx, request), 'no_failed_requests')] : []),
    ];
  }
}
