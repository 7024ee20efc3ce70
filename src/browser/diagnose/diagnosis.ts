import type { Finding, PageState } from '../../core/finding.ts';
import { describeRequest, isAboutRequest, unexpectedErrors, unexpectedFailures } from '../assertions/logs.ts';
import type { CheckFailure } from '../failure.ts';
import type { PageFacts } from '../inpage/inspector/page-facts.ts';
import type { FlowContext } from '../scene.ts';
import { findCauses, refusalReason } from './causes.ts';
import { SourceLocator } from './source-map.ts';
import { suggestSelectors } from './suggest.ts';

/** Turns one flow's failures into findings that name their causes. */
export class Diagnosis {
  readonly #scene: FlowContext;
  readonly #facts: PageFacts | undefined;
  readonly #restoredLogin: boolean;
  readonly #sources: SourceLocator;
  /** The failures of a flow share their causes, so each cause is told once. */
  readonly #told = new Set<string>();

  constructor(scene: FlowContext, facts: PageFacts | undefined, restoredLogin: boolean) {
    this.#scene = scene;
    this.#facts = facts;
    this.#restoredLogin = restoredLogin;
    this.#sources = new SourceLocator(scene);
  }

  pageState(): PageState {
    const scene = this.#scene;
    return {
      url: scene.quote(scene.page.url(), 300),
      title: scene.quote(this.#facts?.title ?? '', 80),
      openDialogs: (this.#facts?.openDialogs ?? []).map((dialog) => ({
        ...dialog,
        selector: scene.quote(dialog.selector, 80),
        name: scene.quote(dialog.name, 60),
      })),
      consoleErrors: unexpectedErrors(scene).length,
      failedRequests: unexpectedFailures(scene).length,
    };
  }

  async explain(failure: CheckFailure): Promise<Finding> {
    const scene = this.#scene;
    const { type, hint, selector, domSnippet, lost, errors: [error] = [], requests: [request] = [] } = failure;
    const isFirst = this.#told.size === 0;
    this.#told.add(failure.summary);
    const inquiry = { scene, failure, facts: this.#facts, sources: this.#sources, restoredLogin: this.#restoredLogin };
    const [found, suggestions, source, reason] = await Promise.all([
      findCauses(inquiry),
      lost && this.#facts && suggestSelectors(scene, lost).catch(() => undefined),
      error && this.#sources.locate(error),
      request && refusalReason(scene, request),
    ]);
    const causes = found.filter(({ summary }) => !this.#told.has(summary));
    for (const { summary } of causes) this.#told.add(summary);
    return {
      code: type,
      blocking: true,
      summary: failure.summary + (source ? ` (${scene.quote(source)})` : '') + (reason ? ` It said: ${reason}` : ''),
      hint: causes[0] ? 'Start with the cause under "findings".' : hint,
      selector,
      domSnippet,
      sourceUrl: error?.sourceUrl && scene.quote(error.sourceUrl, 200),
      suggestions: suggestions?.length ? suggestions : undefined,
      causes: causes.length ? causes : undefined,
      pageState: isFirst ? this.pageState() : undefined,
    };
  }

  /** Trouble in a flow that passed because no assertion asks about it. */
  async unasserted(): Promise<Finding[]> {
    const scene = this.#scene;
    const asks = (type: string) => scene.flow.assertions.some((assertion) => assertion.type === type);
    const error = asks('no_console_errors')
      ? undefined
      : unexpectedErrors(scene).find((one) => one.uncaught && !isAboutRequest(one));
    const request = asks('no_failed_requests')
      ? undefined
      : unexpectedFailures(scene).find(({ status, outcome }) => status >= 500 || outcome === 'dropped');
    const note = (summary: string, assertion: string): Finding => ({
      code: 'unasserted_error',
      blocking: false,
      summary,
      hint: `Add a ${assertion} assertion to make this fail the flow.`,
    });
    const source = error && (await this.#sources.locate(error));
    return [
      ...(error
        ? [note(`${scene.quote(error.text)}${source ? ` (${scene.quote(source)})` : ''}`, 'no_console_errors')]
        : []),
      ...(request ? [note(describeRequest(scene, request), 'no_failed_requests')] : []),
    ];
  }
}
