// A time or an id of another width moves all that follows it. A second picture, with the base's words in their place,
// can be compared exactly.
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { levelledFile, type WordEdit } from '../../core/comparison.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { BrowserSession } from '../session/session.ts';

/** Says how to give a page's lines the words that the base had in the same picture. */
export type Leveller = (
  picture: string,
  lines: string[],
  side: { host: string; neutral(text: string): string },
) => Promise<WordEdit[]>;

const levellers = new WeakMap<BrowserSession, Leveller>();

export function levelWith({ session }: FlowContext, leveller: Leveller | undefined): void {
  if (leveller) levellers.set(session, leveller);
}

/** Has `take` picture the page once more, if it is to be levelled and has other words than the base. */
export async function takeLevelled(
  ctx: FlowContext,
  { name, masked, neutral }: { name: string; masked?: Locator; neutral(text: string): string },
  take: (name: string) => Promise<unknown>,
): Promise<void> {
  const leveller = levellers.get(ctx.session);
  if (!leveller) return;
  const side = { host: new URL(ctx.shared.baseUrl).host, neutral };
  const lines = await ctx.ask('linesToEdit', { about: masked });
  const edits = await leveller(path.posix.join(ctx.folder, name), lines, side);
  if (edits.length === 0) return;
  await ctx.ask('editWords', { options: edits });
  try {
    await take(levelledFile(name));
  } finally {
    await ctx.ask('restoreWords');
  }
}
