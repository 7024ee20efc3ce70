import fs from 'node:fs';
import path from 'node:path';

/** The licences of the packages whose code is in these chunks, as those licences ask. */
export function bundledLicenses(chunks) {
  const modules = chunks.flatMap(({ moduleIds = [] }) => moduleIds.map((id) => id.replaceAll('\\', '/')));
  const folders = new Set(modules.flatMap((id) => /^[^\0]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
  const texts = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
    return `${name} ${version}\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8').trim() : license}\n`;
  });
  return texts.sort().join('\n----\n\n');
}
