import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import type { Context, Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { BrowserChoice } from '../../core/plan.ts';
import { clip, oneLine } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import { loadPlaywright, registerInspector } from '../playwright.ts';
import { browsersHere, findBrowser } from './executable.ts';

const FIRST_BACKOFF_MS = 1500;
/** The variables that a browser reads. It gets no others, so one browser can serve requests that differ in the rest. */
const BROWSER_VARIABLE =
  /^(?:HOME|USER|TMPDIR|TZ|LANG|LANGUAGE|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|(?:LC|XDG|LD|FONTCONFIG|SSL|CHROME|CHROMIUM|DBUS)_\w+|(?:https?|all|no)_proxy)$/i;
/** Without a screen, drawing in software is quicker than emulating a graphics card. WebGL still works. */
const HEADLESS_ARGUMENTS = ['--disable-gpu'];
/** Redrawing only a part of a tile, or a picture late, makes the same page come out with different pixels. */
const SAME_PIXELS_ARGUMENTS = ['--disable-partial-raster', '--disable-checker-imaging'];

/** All that makes one browser process differ from another. */
export interface LaunchRecipe {
  executablePath?: string;
  channel?: string;
  headless: boolean;
  env: Environment;
}

async function executableFor(choice: BrowserChoice, context: Context): Promise<string> {
  const found = await findBrowser(choice, context.env);
  if (found) return found;
  if (choice.download) return (await import('./install.ts')).installBrowser(context, { headless: choice.headless });
  throw new DefectError('browser_not_installed', 'No Chromium, Chrome or Edge was found.', 'Run `looksee install`.');
}

export async function recipeFor(choice: BrowserChoice, context: Context): Promise<LaunchRecipe> {
  const { channel, headless } = choice;
  const variables = Object.entries(context.env).filter(
    ([name]) => process.platform === 'win32' || BROWSER_VARIABLE.test(name),
  );
  const env = Object.fromEntries(variables.sort(([one], [other]) => (one < other ? -1 : 1)));
  if (channel && channel !== 'chromium') return { channel, headless, env };
  return { executablePath: await executableFor(choice, context), headless, env };
}

/** The recipe's browser or, if that does not start, the next one on this machine that does. */
async function launchAny(recipe: LaunchRecipe, env: Environment, artifactsDir: string): Promise<Browser> {
  const launchAt = (executablePath: string | undefined) =>
    loadPlaywright().chromium.launch({
      ...recipe,
      executablePath,
      env: { PATH: env.PATH, ...recipe.env },
      args: [...SAME_PIXELS_ARGUMENTS, ...(recipe.headless ? HEADLESS_ARGUMENTS : [])],
      artifactsDir,
      // Without it, each trace that is not kept leaves a folder behind in the system's own.
      tracesDir: artifactsDir,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    return await launchAt(recipe.executablePath);
  } catch (error) {
    for await (const other of recipe.channel ? [] : browsersHere(recipe, env)) {
      const browser = other !== recipe.executablePath && (await launchAt(other).catch(swallow));
      if (browser) return browser;
    }
    throw error;
  }
}

export async function launch(
  recipe: LaunchRecipe,
  { attempts }: BrowserChoice,
  { env, signal }: Context,
  artifactsDir: string,
): Promise<{ browser: Browser; failedLaunches: number }> {
  await registerInspector();
  for (let failedLaunches = 0; ; failedLaunches++) {
    try {
      return { browser: await launchAny(recipe, env, artifactsDir), failedLaunches };
    } catch (error) {
      if (failedLaunches + 1 >= attempts) {
        throw new DefectError(
          recipe.channel ? 'browser_not_installed' : 'run_failed',
          `The browser did not start: ${clip(oneLine((error as Error).message), 300)}`,
          'Run `looksee install`, or point LOOKSEE_BROWSER at a Chromium that starts.',
        );
      }
      await sleep(FIRST_BACKOFF_MS * 2 ** failedLaunches, undefined, { signal });
    }
  }
}
