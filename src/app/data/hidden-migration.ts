import { DefectError } from '../../core/defect.ts';
import { commandList } from '../../core/runbook.ts';
import { readManifest } from '../derive/manifest.ts';
import { programsRunBy } from '../derive/script-calls.ts';
import type { SideEnvironment } from '../start/side-environment.ts';

const WRITES_DATA = /\bmigrat(?!e (?:status|diff))|\bseed|\bdb[: ]push|drizzle-kit push|alembic upgrade/i;
const INSTALL_HOOKS = ['preinstall', 'install', 'postinstall', 'prepare'];

/** A command that was only derived must not be what migrates somebody's database. */
export async function refuseHiddenMigration(environment: SideEnvironment, store: string): Promise<void> {
  const { runbook, endpoints } = environment.parts;
  for (const owner of endpoints) {
    const { install, build } = owner === environment.app ? runbook : owner;
    const folder = environment.folderOf(owner);
    const { scripts } = await readManifest(folder);
    const lines = [...commandList(build), owner.cmd];
    const hooks = lines.flatMap((line) => line.split(' ')).flatMap((word) => [`pre${word}`, `post${word}`]);
    const hooked = [...hooks, ...(install ? INSTALL_HOOKS : [])].flatMap((name) => scripts[name] ?? []);
    const programs = await Promise.all([...lines, ...hooked].map((command) => programsRunBy({ folder, command })));
    const found = programs.flat().find(({ command }) => WRITES_DATA.test(command));
    if (!found) continue;
    const hint = 'Give the app a database of its own with "databases" in the run-book, or say "disposable": true.';
    throw new DefectError('start_failed', `Starting the app would run \`${found.command}\` on ${store}.`, hint);
  }
}
