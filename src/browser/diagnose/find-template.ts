import fs from 'node:fs/promises';
import path from 'node:path';

const MAY_HOLD_MARKUP =
  '**/*.{html,htm,ejs,erb,hbs,handlebars,mustache,njk,liquid,twig,jinja,j2,tmpl,gohtml,php,astro,vue,svelte,js,mjs,cjs,ts,jsx,tsx,py,rb,go}';
const NOT_SOURCE = ['**/{node_modules,vendor,venv,dist,build,out,_site,coverage,test,tests}/**'];
const MOST_FILES = 2000;
const MOST_BYTES = 500_000;
const DEEPEST = 6;
/** A shorter line, such as a lone bracket, says nothing unless it is in its own place. */
const TELLING_LENGTH = 8;

/** What follows a script on its line may come from another template. */
const scriptPart = (text: string): string => text.replace(/<\/script.*/i, '').trim();

/** `file:line` of the one place in a project where a line of a served page is written. */
export async function findInTemplates(folder: string, lineText: string, line: number): Promise<string | undefined> {
  const wanted = scriptPart(lineText);
  if (!wanted) return undefined;
  const { glob } = await import('tinyglobby');
  const files = await glob(MAY_HOLD_MARKUP, {
    cwd: folder,
    ignore: NOT_SOURCE,
    deep: DEEPEST,
    followSymbolicLinks: false,
  });
  if (files.length > MOST_FILES) return undefined;
  const [anywhere, inPlace]: [string[], string[]] = [[], []];
  for (const file of files) {
    const full = path.join(folder, file);
    if ((await fs.stat(full)).size > MOST_BYTES) continue;
    for (const [at, text] of (await fs.readFile(full, 'utf8')).split('\n').entries()) {
      if (wanted.length >= TELLING_LENGTH && text.includes(wanted)) anywhere.push(`${file}:${at + 1}`);
      if (at + 1 === line && scriptPart(text) === wanted && /\.html?$/.test(file)) inPlace.push(`${file}:${line}`);
    }
  }
  return [anywhere, inPlace].find(({ length }) => length === 1)?.[0];
}
