import type { Config } from '../../../core/config.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import type { SideData } from '../sides/side-data.ts';
import type { Account } from './credentials.ts';
import { findAccounts, mayHoldAccounts } from './find-accounts.ts';

export const configuredAccounts = ({ signIn = [] }: Config): Account[] =>
  [signIn].flat().map(({ user, password }) => ({ email: user, name: user, password }));

/** The accounts that the project writes down. Anywhere but on Looksee's own data, they could be somebody's. */
export async function foundAccounts(tracker: CoverageTracker, data: SideData): Promise<Account[]> {
  return data.mayWrite ? findAccounts(await tracker.readTree(mayHoldAccounts)) : [];
}
