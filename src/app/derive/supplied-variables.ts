import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import { packagePath } from '../../host/installation.ts';
import { findInterpreter } from './interpreter.ts';
import { PYTHON_VARIABLE, STATIC_SERVER_VARIABLE } from './shell.ts';

/** The values of Looksee's own variables that a run-book uses. `home` is the user's own copy of `folder`. */
export async function suppliedVariables(
  runbook: Runbook,
  { folder, home }: { folder: string; home: string },
  env: Environment,
): Promise<Record<string, string>> {
  const text = JSON.stringify(runbook);
  const variables: Record<string, string> = {};
  if (text.includes(STATIC_SERVER_VARIABLE))
    variables[STATIC_SERVER_VARIABLE] = packagePath('dist', 'static-server.js');
  if (text.includes(PYTHON_VARIABLE)) {
    const { cwd = '', serve } = runbook;
    const framework = serve.cmd.includes('manage.py') ? 'django' : /-m (flask)\b/.exec(serve.cmd)?.[1];
    const places = { folder: path.join(folder, cwd), home: path.join(home, cwd) };
    variables[PYTHON_VARIABLE] =
      env[PYTHON_VARIABLE] || (await findInterpreter(places, framework, env))?.program || 'python3';
  }
  return variables;
}
