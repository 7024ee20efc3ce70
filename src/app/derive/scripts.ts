import { commandsOf, fromProgram } from './command-line.ts';
import type { Manifest } from './manifest.ts';
import type { PackageManager } from './package-manager.ts';

const ADDRESS_FLAG = /\s(?:--port|-p|--host|--hostname|-H|--open|-o)\b/;
const SERVING_SCRIPTS = ['dev', 'start', 'preview', 'serve', 'develop'];

/** Spells commands for one package. Its own scripts come first, for their hooks and their flags. */
export class Scripts {
  constructor(
    readonly scripts: Manifest['scripts'],
    readonly manager: PackageManager,
  ) {}

  /** The command that runs a script, if there is such a script. */
  run(name: string | undefined): string | undefined {
    return name && this.scripts[name] ? this.manager.run(name) : undefined;
  }

  exec(command: string): string {
    return this.manager.exec(command);
  }

  /** The script whose last command has this shape; one of the usual names, if it can be. */
  endingIn(shape: RegExp, usual = SERVING_SCRIPTS): string | undefined {
    return [...usual, ...Object.keys(this.scripts)].find((name) => shape.test(this.lastCommand(name)));
  }

  /** The `build` script, else `tool`. A script gets the flag only if it would reach `tool`. */
  build(tool: string, sourceMapFlag = ''): string {
    const script = this.scripts.build;
    if (!script) return this.exec(`${tool} ${sourceMapFlag}`.trim());
    const takesFlag = this.lastCommand('build').startsWith(tool) && !/--source-?map/i.test(script);
    return this.manager.run('build', takesFlag ? sourceMapFlag : '');
  }

  /** `tool` with our address: through a script that ends in it and names no address of its own, else directly. */
  serve(tool: string, addressFlags: string, shape = new RegExp(`^${tool}(?: |$)`)): string {
    const script = SERVING_SCRIPTS.find((name) => shape.test(this.lastCommand(name)));
    if (script && !ADDRESS_FLAG.test(this.lastCommand(script))) return this.manager.run(script, addressFlags);
    return this.exec(`${tool} ${addressFlags}`);
  }

  lastCommand(name: string | undefined): string {
    return fromProgram(commandsOf(this.scripts[name ?? ''] ?? '').at(-1) ?? '');
  }
}
