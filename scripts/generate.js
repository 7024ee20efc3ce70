// Writes the files that derive from the source. With --check it writes nothing, and fails if one is stale.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Node 20 cannot import TypeScript. The bundle lies inside the package, where its dependencies resolve. */
async function generatedFiles() {
  const bundle = path.resolve('dist', `generated-files-${process.pid}.js`);
  await build({
    input: 'scripts/generated-files.js',
    platform: 'node',
    checks: { ineffectiveDynamicImport: false },
    transform: { target: 'node20' },
    external: (id) => /^[^./\0]/.test(id) && !path.isAbsolute(id) && !id.startsWith('@oxc-project/'),
    output: { format: 'esm', file: bundle, codeSplitting: false },
  });
  try {
    return (await import(pathToFileURL(bundle))).default;
  } finally {
    fs.rmSync(bundle, { force: true });
  }
}

/** As the formatter would leave it, or formatting the project would make the file stale. */
function formatted(file, text) {
  const command = ['node_modules/@biomejs/biome/bin/biome', 'format', `--stdin-file-path=${file}`];
  return file.endsWith('.md') ? execFileSync(process.execPath, command, { input: text, encoding: 'utf8' }) : text;
}

for (const [file, text] of Object.entries(await generatedFiles())) {
  const content = formatted(file, text);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8').replaceAll('\r\n', '\n') === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is stale. Run \`node scripts/generate.js\`.`);
    process.exitCode = 1;
  } else {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    console.log(`Wrote ${file}`);
  }
}
