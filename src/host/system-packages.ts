import type { Environment } from '../core/context.ts';
import { findOnPath } from './programs.ts';

export interface SystemPackageManager {
  name: string;
  /** The arguments that fetch its list of packages, where it does not do that by itself. */
  refresh?: string[];
  install: string[];
  /** Packages that hold a browser: one without a window, where there is one, and a full one. */
  headlessBrowser?: string;
  browser: string;
  needsRoot: boolean;
}

const MANAGERS: SystemPackageManager[] = [
  {
    name: 'apt-get',
    refresh: ['update'],
    install: ['install', '--yes', '--no-install-recommends', 'fonts-liberation'],
    headlessBrowser: 'chromium-headless-shell',
    browser: 'chromium',
    needsRoot: true,
  },
  { name: 'dnf', install: ['install', '--assumeyes'], browser: 'chromium', needsRoot: true },
  { name: 'apk', install: ['add', '--no-cache'], browser: 'chromium', needsRoot: true },
  { name: 'pacman', install: ['--sync', '--needed', '--noconfirm'], browser: 'chromium', needsRoot: true },
  { name: 'brew', install: ['install', '--cask'], browser: 'google-chrome', needsRoot: false },
];

export function findPackageManager(env: Environment): SystemPackageManager | undefined {
  return MANAGERS.find(({ name }) => findOnPath(name, env.PATH));
}

/** What goes before a manager's command. `sudo -n` fails where it would have to ask for a password. */
export function privilegePrefix({ needsRoot }: SystemPackageManager): string[] {
  return needsRoot && process.getuid?.() !== 0 ? ['sudo', '-n'] : [];
}
