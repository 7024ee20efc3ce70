import path from 'node:path';
import { checkInput } from '../config/check-input.ts';
import { FIX_DEFAULTS, type ValidationSettings, validationSettingsSchema } from '../core/fix-options.ts';

export interface ValidationConfig extends ValidationSettings {
  /** Where the command runs; the process's own folder by default. */
  workDir?: string;
}

export interface ValidationResult {
  success: boolean;
  /** It passed, but only on a retry. */
  flaky: boolean;
  /** How many times it was run. */
  attempts: number;
  /** Of the last run; null if that timed out. */
  exitCode: number | null;
  output: string;
  error?: string;
  duration: number;
}

/** Runs a script with any command, and says whether it passed. */
export class ValidationRunner {
  readonly #settings: ValidationSettings;
  readonly #workDir: string;

  constructor({ workDir = '.', ...settings }: ValidationConfig = {}) {
    this.#settings = checkInput('fix', validationSettingsSchema, settings);
    this.#workDir = workDir;
  }

  async validate(scriptPath: string, workDir = this.#workDir): Promise<ValidationResult> {
    const { commandFor, STEPWRIGHT } = await import('../repair/fix/script-command.ts');
    const { runScript } = await import('../repair/fix/validation.ts');
    const { environmentRedactor } = await import('../host/redactor.ts');
    const {
      stepwrightPath = STEPWRIGHT,
      timeout = FIX_DEFAULTS.validationTimeoutMs,
      retries = FIX_DEFAULTS.retries,
    } = this.#settings;
    const [cwd, env, startedAt] = [path.resolve(workDir), process.env, Date.now()];
    const place = { cwd, root: path.parse(cwd).root, env, signal: new AbortController().signal };
    const limits = { timeoutMs: timeout, redactor: environmentRedactor(env) };
    for (let attempts = 1; ; attempts++) {
      const { passed, flaky, exitCode, output, error } = await runScript(
        place,
        commandFor(stepwrightPath, scriptPath),
        limits,
      );
      if (!passed && attempts <= retries) continue;
      const duration = Date.now() - startedAt;
      return { success: passed, flaky: flaky || (passed && attempts > 1), attempts, exitCode, output, error, duration };
    }
  }
}
