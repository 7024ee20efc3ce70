import type { Healing } from '../../core/capture.ts';
import type { Healer, LostTarget } from '../../core/healing.ts';
import { describeTarget, type ElementTarget } from '../../core/target.ts';
import { AssertionJudge, type AssertionResult } from '../assertions/judge.ts';
import { askAbout } from '../inspect/locate.ts';
import type { FlowContext } from './flow-context.ts';

/** Finds new selectors for a flow's lost targets, and keeps a list of them. */
export class SelectorHealer {
  readonly healed: Healing[] = [];

  constructor(
    private readonly ctx: FlowContext,
    private readonly healer: Healer,
  ) {}

  /** Heals `selector_visible` alone: the other assertions are about content. If it heals any, all are judged again. */
  async rejudge(rulings: AssertionResult[]): Promise<AssertionResult[]> {
    const ctx = this.ctx;
    const assertions = [...ctx.flow.assertions];
    const before = this.healed.length;
    for (const [index, { assertion, failure }] of rulings.entries()) {
      if (assertion.type !== 'selector_visible' || failure?.lost !== assertion) continue;
      assertions[index] = (await this.mend(assertion, { list: 'assertions', index, use: assertion.type })) ?? assertion;
    }
    return this.healed.length > before ? new AssertionJudge(ctx, assertions).rule() : rulings;
  }

  /** The step or assertion, pointed at the element that it meant; undefined if there is no such element. */
  async mend<Item extends ElementTarget>(
    item: Item,
    place: Pick<LostTarget, 'list' | 'index' | 'use'>,
  ): Promise<Item | undefined> {
    const ctx = this.ctx;
    const asked = await askAbout(ctx, { frame: item.frame }, 'healables');
    const found = asked.ok ? asked.value.answer : [];
    const candidates = found.map(({ selectors, fingerprint, ...rest }) => ({
      ...rest,
      fingerprint: { ...fingerprint, name: ctx.quote(fingerprint.name) },
    }));
    const match = await this.healer.match({ ...place, flow: ctx.flow, target: item, candidates });
    const chosen = match && found[match.index];
    if (!match || !chosen) return undefined;

    for (const selector of chosen.selectors) {
      const seen = await askAbout(ctx, { frame: item.frame, selector }, 'examine', { use: 'attach' });
      const { count, chosen: element } = seen.ok ? seen.value.answer : { count: 0, chosen: undefined };
      if (count !== 1 || JSON.stringify(element?.fingerprint) !== JSON.stringify(chosen.fingerprint)) continue;
      const { list, index } = place;
      this.healed.push({ list, index, from: describeTarget(item), to: selector, by: match.by, reason: match.reason });
      return { ...item, testId: undefined, selector };
    }
    return undefined;
  }
}
