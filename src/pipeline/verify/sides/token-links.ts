// A link with a signature or a random id is another on each side, and may open only on the side that made it.
import type { Plan } from '../../../core/plan.ts';
import { withoutRandomIds } from '../../../core/random-ids.ts';

const TOKEN_IN_QUERY = /(?<=[?&][^=&]+=)(?:[\w%~+=.-]{16,}|\d{10,}|(?=[a-z]*\d)(?=\d*[a-z])[\da-z]{6,})(?=[&#]|$)/gi;
const formOf = (link: string): string => withoutRandomIds(link.replace(TOKEN_IN_QUERY, ':id'));

/** The links of one page that differ from side to side only in their tokens. */
export function pairTokenLinks(head: string[], base: string[]): [head: string, base: string][] {
  const left = base.filter((link) => !head.includes(link));
  return head.flatMap((link): [string, string][] => {
    const at = base.includes(link) ? -1 : left.findIndex((other) => formOf(other) === formOf(link));
    return at < 0 ? [] : left.splice(at, 1).map((other) => [link, other]);
  });
}

/** A crawl's plan, in which the base follows its own links. */
export function withBaseLinks(plan: Plan, baseLinks: ReadonlyMap<string, string>): Plan {
  const chains = plan.chains.map((chain) => ({
    ...chain,
    cells: chain.cells.map(({ key, flow }) => {
      const url = baseLinks.get(flow.label);
      const steps = flow.steps.map((step) => (url && step.action === 'navigate' ? { ...step, url } : step));
      return { key, flow: { ...flow, steps } };
    }),
  }));
  return { ...plan, chains };
}

/** The addresses that the sides open for one cell, where those are not the same. */
export function linksFollowed(plans: { base: Plan; head: Plan }, key: string): [base: string, head: string][] {
  const [base, head] = [plans.base, plans.head].map(({ chains }) => {
    const [step] = chains.flatMap(({ cells }) => cells).find((cell) => cell.key === key)?.flow.steps ?? [];
    return step?.action === 'navigate' ? withoutRandomIds(step.url ?? '') : '';
  });
  return base && head && base !== head && formOf(base) === formOf(head) ? [[base, head]] : [];
}
