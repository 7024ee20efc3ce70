// The paths under which the routes of a file are mounted, in Express, Fastify, Koa, Hono, Django, Flask and FastAPI.
import { hasWord } from '../seen/start-text.ts';

const PREFIX = String.raw`\b(?:url_)?prefix\s*[:=]\s*["'](?<prefix>/[^"']*)["']`;
const OWN_PREFIX = new RegExp(String.raw`(?:Blueprint|Router)\([^()]*${PREFIX}`);
const MOUNTS = [
  /\.(?:use|route)\(\s*["'`](?<prefix>\/[^"'`]*)["'`]\s*,(?<router>.*)/g,
  /\b(?:path|re_path|url)\(\s*r?["']\^?(?<prefix>[^"']*)["']\s*,\s*include\((?<router>[^,)]*)/g,
  new RegExp(String.raw`\.(?:register|register_blueprint|include_router)\((?<router>[^,]*),[^()]*${PREFIX}`, 'g'),
];
const IMPORTED = /\bfrom\s+["']?([\w./@~-]+)|\b(?:require|import)\(\s*["']([^"']+)/;
const MOST_NESTED = 2;

/** The modules that may have the router that an expression in this text stands for. */
function modulesOf(router: string, text: string): string[] {
  const [, quoted] = /["']([^"']+)["']/.exec(router) ?? [];
  if (quoted) return [quoted];
  const [name] = router.match(/(?<![\w.])\w+/g)?.slice(-1) ?? [];
  const line = name && text.split('\n').find((one) => IMPORTED.test(one) && hasWord(one, name));
  const module = line && IMPORTED.exec(line)?.slice(1).find(Boolean);
  // `auth.router` is in the module that was imported, and `router` in the one that it was imported from.
  return module
    ? [router.includes(`${name}.`) && line.trimStart().startsWith('from') ? `${module}.${name}` : module]
    : [];
}

function isModule(file: string, module: string): boolean {
  const named = file.endsWith('.py') ? module.replaceAll('.', '/') : module.replace(/\.[cm]?[jt]s$/, '');
  const own = `/${file.replace(/\.\w+$/, '')}`;
  const places = [own, own.replace(/\/(?:index|__init__|routes|views)$/, '')];
  return places.some((one) => one.endsWith(`/${named.replace(/^[./@~]+/, '')}`));
}

/** Empty if the source shows none. */
export function prefixesOf(file: string, tree: Map<string, string>, depth = 0): string[] {
  const own = OWN_PREFIX.exec(tree.get(file) ?? '')?.groups?.prefix ?? '';
  const outer = [...(depth < MOST_NESTED ? tree : [])].flatMap(([other, text]) => {
    const mounts = other === file ? [] : MOUNTS.flatMap((mount) => [...text.matchAll(mount)]);
    return mounts.flatMap(({ groups: { prefix = '', router = '' } = {} }) => {
      if (!modulesOf(router, text).some((module) => isModule(file, module))) return [];
      const [above = ''] = prefixesOf(other, tree, depth + 1);
      return `${above}/${prefix}/${own}`.replace(/\/+/g, '/');
    });
  });
  return outer.length > 0 || !own ? outer : [own];
}
