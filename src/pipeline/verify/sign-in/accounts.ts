import { DJANGO_VARIABLE } from '../../../app/derive/shell.ts';
import type { Config } from '../../../core/config.ts';
import type { Runbook } from '../../../core/runbook.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { BY_TYPE } from '../forms/sample-values.ts';
import type { SideData } from '../sides/side-data.ts';
import type { Account } from './credentials.ts';
import { findAccounts, mayHoldAccounts } from './find-accounts.ts';

export const configuredAccounts = ({ signIn = [] }: Config): Account[] =>
  [signIn].flat().map(({ user, password }) => ({ email: user, name: user, password }));

/** Django's superuser is made at a prompt and written down nowhere. `looksee_admin.py` makes this one as it signs in. */
export function administratorOf(runbook: Runbook | undefined): Account | undefined {
  const account = { name: 'looksee-admin', email: 'looksee-admin@example.com', password: BY_TYPE.password };
  return JSON.stringify(runbook ?? {}).includes(DJANGO_VARIABLE) ? account : undefined;
}

/** The accounts that the project writes down. Anywhere but on Looksee's own data, they could be somebody's. */
export async function foundAccounts(tracker: CoverageTracker, data: SideData): Promise<Account[]> {
  return data.mayWrite ? findAccounts(await tracker.readTree(mayHoldAccounts)) : [];
}
