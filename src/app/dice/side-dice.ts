import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { writeWhole } from '../../host/files.ts';
import { hashJson } from '../../host/hash.ts';
import { packagePath } from '../../host/installation.ts';
import { withPhpSettings } from '../../host/php-settings.ts';
import { DICE_VARIABLE, PASS_FILE, START_FILE } from './protocol.ts';

/** The same for every run of one project, and not to be guessed by someone who can only reach its servers. */
export async function diceSecretOf(projectRoot: string): Promise<string> {
  const { ino, birthtimeNs } = await fs.stat(projectRoot, { bigint: true });
  return hashJson(projectRoot, String(ino), String(birthtimeNs));
}

/** Has one side's servers throw the same dice as the other's. */
export class SideDice {
  constructor(
    readonly folder: string,
    private readonly secret: string,
  ) {}

  /** Node and Python are led to their part by the port map's variables. */
  loading(env: Environment): Environment {
    return {
      ...env,
      [DICE_VARIABLE]: this.folder,
      RUBYLIB: [env.RUBYLIB, packagePath('shims/ruby')].filter(Boolean).join(path.delimiter),
      RUBYOPT: `${env.RUBYOPT ?? ''} -rlooksee_dice`,
      PHP_INI_SCAN_DIR: withPhpSettings(env.PHP_INI_SCAN_DIR, packagePath('shims/php/ini')),
      LOOKSEE_PHP_DICE: packagePath('shims/php/dice.php'),
    };
  }

  seedStart(): Promise<void> {
    return writeWhole(path.join(this.folder, START_FILE), hashJson(this.secret));
  }

  /** Without a name, dice are real from now on. */
  async seedPass(name: string | undefined): Promise<void> {
    const file = path.join(this.folder, PASS_FILE);
    await (name === undefined ? fs.rm(file, { force: true }) : writeWhole(file, hashJson(this.secret, name)));
    await fs.rm(path.join(this.folder, START_FILE), { force: true });
  }

  async wereThrown(name: string): Promise<boolean> {
    const seed = hashJson(this.secret, name);
    return (await fs.readdir(this.folder)).some((claim) => claim.startsWith(seed));
  }
}
