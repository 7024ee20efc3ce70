import type { Environment } from '../../core/context.ts';
import { type Defect, toDefect } from '../../core/defect.ts';
import { findBrowser } from './executable.ts';
import { playwrightCli } from './playwright-cli.ts';

export interface BrowserReadiness {
  engineInstalled: boolean;
  browser?: string;
  /** What is missing, if anything is. */
  problem?: Pick<Defect, 'message' | 'hint'>;
}

/** Whether Playwright and a browser are there. It starts and installs nothing. */
export async function browserReadiness(env: Environment): Promise<BrowserReadiness> {
  try {
    playwrightCli();
  } catch {
    return { engineInstalled: false, problem: { message: 'playwright-core is missing.', hint: 'Reinstall Looksee.' } };
  }
  try {
    const browser = await findBrowser({ headless: true }, env);
    if (browser) return { engineInstalled: true, browser };
    return { engineInstalled: true, problem: { message: 'No browser was found.', hint: 'Run `looksee install`.' } };
  } catch (error) {
    return { engineInstalled: true, problem: toDefect(error) };
  }
}
