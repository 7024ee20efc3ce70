import type { Project } from '../config/project.ts';
import type { Login, LoginStore } from '../core/login.ts';
import { SavedLogins } from '../store/logins.ts';

function moved({ storage, session }: Login, from: URL, to: URL): Login {
  const origin = <Part extends { origin: string }>(part: Part) =>
    part.origin === from.origin ? { ...part, origin: to.origin } : part;
  const cookies = storage.cookies.map((cookie) =>
    cookie.domain === from.hostname ? { ...cookie, domain: to.hostname } : cookie,
  );
  return {
    storage: { ...storage, cookies, origins: storage.origins.map(origin) },
    session: session && origin(session),
  };
}

/**
 * The project's saved logins, for a copy of the app at another address. Without `keep`, what the flows save lasts for
 * this run only: a login to a copy that is about to go must not replace the user's own.
 */
export function loginsAt({ workDir }: Project, configured: string, actual: string, { keep = false } = {}): LoginStore {
  const [home, away] = [new URL(configured), new URL(actual)];
  const saved = new SavedLogins(workDir);
  const own = new Map<string, Login>();
  const write = async (name: string, login: Login) => {
    own.set(name, login);
    if (keep) await saved.write(name, moved(login, away, home));
  };
  const read = async (name: string) => {
    const stored = own.has(name) ? undefined : await saved.read(name);
    return own.get(name) ?? (stored && moved(stored, home, away));
  };
  return { read, write, refresh: write };
}

/** Flows that run side by side all get a login as it was saved, whichever of them happens to refresh it first. */
export function asSaved(logins: LoginStore): LoginStore {
  const saved = new Map<string, Promise<Login | undefined>>();
  return {
    read(name) {
      if (!saved.has(name)) saved.set(name, logins.read(name));
      return saved.get(name) as Promise<Login | undefined>;
    },
    write(name, login) {
      saved.set(name, Promise.resolve(login));
      return logins.write(name, login);
    },
    refresh: (name, login) => logins.refresh(name, login),
  };
}
