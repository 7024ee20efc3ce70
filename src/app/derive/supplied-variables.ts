import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { commandList, type Runbook } from '../../core/runbook.ts';
import { packagePath } from '../../host/installation.ts';
import type { ProjectFolders } from './app-folder.ts';
import { findInterpreter } from './interpreter.ts';
import { chooseNode } from './node-version.ts';
import { findProgram } from './programs.ts';
import {
  DJANGO_VARIABLE,
  NODE_VARIABLE,
  PHP_ROUTER_VARIABLE,
  PYTHON_VARIABLE,
  STATIC_SERVER_VARIABLE,
} from './shell.ts';

async function pythonFor(runbook: Runbook, { folder, home, env }: ProjectFolders): Promise<string> {
  const own = { cwd: runbook.cwd, cmd: [runbook.serve.cmd, ...commandList(runbook.build)].join('\n') };
  const processes = [own, ...(runbook.services ?? [])];
  const { cwd = runbook.cwd ?? '', cmd } = processes.find((each) => each.cmd.includes(PYTHON_VARIABLE)) ?? own;
  const framework = cmd.includes('manage.py') ? 'django' : /-m (flask|uvicorn|mkdocs)\b/.exec(cmd)?.[1];
  const places = { folder: path.join(folder, cwd), home: path.join(home, cwd) };
  return env[PYTHON_VARIABLE] || (await findInterpreter(places, framework, env))?.program || 'python3';
}

async function nodeFolderFor({ cwd = '' }: Runbook, { folder, env }: ProjectFolders): Promise<string> {
  const chosen = env[NODE_VARIABLE] || (await chooseNode(path.join(folder, cwd), env)).folder;
  return chosen ?? path.dirname((await findProgram('node', env)) ?? process.execPath);
}

const SUPPLIERS: Record<string, (runbook: Runbook, project: ProjectFolders) => string | Promise<string>> = {
  [STATIC_SERVER_VARIABLE]: () => packagePath('dist', 'static-server.js'),
  [DJANGO_VARIABLE]: () => packagePath('shims', 'django', 'looksee_manage.py'),
  [PHP_ROUTER_VARIABLE]: () => packagePath('shims', 'php', 'htaccess-router.php'),
  [PYTHON_VARIABLE]: pythonFor,
  [NODE_VARIABLE]: nodeFolderFor,
};

/** The values of Looksee's own variables that a run-book uses. */
export async function suppliedVariables(
  runbook: Runbook,
  places: Omit<ProjectFolders, 'env'>,
  env: Environment,
): Promise<Record<string, string>> {
  const text = JSON.stringify(runbook);
  const used = Object.entries(SUPPLIERS).filter(([name]) => text.includes(name));
  const values = used.map(async ([name, supply]) => [name, await supply(runbook, { ...places, env })]);
  return Object.fromEntries(await Promise.all(values));
}
