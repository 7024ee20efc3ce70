import { z } from 'zod';

/** Playwright's storage state. Keys that it may add are kept. */
export const storageStateSchema = z.looseObject({
  cookies: z.array(z.looseObject({ name: z.string(), value: z.string() })).default([]),
  origins: z.array(z.looseObject({ origin: z.string() })).default([]),
});

export const sessionStorageSchema = z.object({ origin: z.string(), entries: z.record(z.string(), z.string()) });

export interface Login {
  storage: z.infer<typeof storageStateSchema>;
  session?: z.infer<typeof sessionStorageSchema>;
}

/** Where the browser stage gets and puts saved logins. */
export interface LoginStore {
  read(name: string): Promise<Login | undefined>;
  write(name: string, login: Login): Promise<void>;
  /** Rewrites a login that a passing flow restored. */
  refresh(name: string, login: Login): Promise<void>;
}
