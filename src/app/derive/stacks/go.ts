import path from 'node:path';
import type { AppFolder, NamedText } from '../app-folder.ts';
import { LOOPBACK, word } from '../shell.ts';
import type { Recipe, Stack } from '../stack.ts';
import { withNodeAssets } from './node.ts';

const LISTENS = /\bListenAndServe(?:TLS)?\(|\bhttp\.Serve\(|gin-gonic\/gin"|labstack\/echo|gofiber\/fiber/;
const LIKELY_COMMAND = /(?:^|\/)(?:web|server|app|api|site|http)\w*$/;

/** The folder of the `main` package that serves, and its code. */
async function serverPackage(app: AppFolder): Promise<NamedText | undefined> {
  if (!(await app.has('go.mod', 'main.go', 'server.go'))) return undefined;
  const files = (await app.sources()).filter(({ name }) => name.endsWith('.go'));
  if (!files.some(({ text }) => LISTENS.test(text))) return undefined;
  const mains = new Map<string, string>();
  for (const { name, text } of files) {
    const folder = path.posix.dirname(name);
    if (/^package main\b/m.test(text)) mains.set(folder, (mains.get(folder) ?? '') + text);
  }
  const all = [...mains].map(([name, text]) => ({ name, text }));
  return all.find(({ text }) => LISTENS.test(text)) ?? all.find(({ name }) => LIKELY_COMMAND.test(name)) ?? all[0];
}

/** The flag through which a program takes its address, if it has a usual one. */
function addressFlag(code: string): string {
  const [, name, usual = ''] =
    /\bflag\.\w+\((?:&[\w.]+,\s*)?"(addr|address|listen|bind|http|port)",\s*([^,]*)/.exec(code) ?? [];
  if (usual.includes(':')) return ` -${name} ${LOOPBACK}:\${PORT}`;
  return name === 'port' ? ' -port ${PORT}' : '';
}

export const go: Stack = {
  name: 'Go',
  language: 'go',
  role: 'server',
  program: 'go',
  usualPort: 8080,
  tool: /^(?:go run|air\b|\.?\/?bin\/)/,
  recognises: async (app) => (await serverPackage(app)) !== undefined,
  async methods(app) {
    const { name = '.', text = '' } = (await serverPackage(app)) ?? {};
    const target = word(name === '.' ? name : `./${name}`);
    const generates = (await app.files('**/*.templ')).length > 0 && (await app.files('**/*_templ.go')).length === 0;
    const recipe: Recipe = {
      kind: 'production',
      how: `go run ${target}`,
      // The build names a fault of the code as such, and leaves `go run` little to do.
      build: [
        generates && 'go run github.com/a-h/templ/cmd/templ generate',
        `go build -buildvcs=false -o /dev/null ${target}`,
      ],
      serve: `go run ${target}${addressFlag(text)}`,
      env: (await app.has('go.mod')) ? undefined : { GO111MODULE: 'off' },
    };
    return [await withNodeAssets(app, recipe)];
  },
};
