// Follows docs/tutorial.md as a reader would: every file, edit, command and output comes from the page.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { escapeRegExp } from '../../src/core/text.ts';
import { packagePath } from '../../src/host/installation.ts';
import { read } from '../support/files.js';
import { BIN, makeProject, writeFiles } from '../support/project.js';

const blocksOf = (page) =>
  [...page.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, body]) => ({ language, body }));

/** A reader's shell, in which `looksee` prints what it does at a terminal. */
function readerEnvironment() {
  const home = makeProject({
    looksee: '#!/bin/sh\nexec "$NODE" "$BIN" "$@" --output pretty\n',
    gitconfig: '[user]\nname = Reader\nemail = reader@example.com\n',
  });
  fs.chmodSync(path.join(home, 'looksee'), 0o755);
  return {
    ...process.env,
    PATH: `${home}${path.delimiter}${process.env.PATH}`,
    GIT_CONFIG_GLOBAL: path.join(home, 'gitconfig'),
    LOOKSEE_DAEMON: '0',
    NO_COLOR: '1',
    NODE: process.execPath,
    BIN,
  };
}

/** Runs a command, which must exit with 0 or with what its comment says, and resolves to its output. */
async function runCommand(command, options) {
  const child = spawn('/bin/sh', ['-c', command], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect(exit, `${command}\n${stdout}${stderr}`).toBe(Number(/# exits (\d)/.exec(command)?.[1] ?? 0));
  return stdout;
}

/** Whole lines of output, in which "…" stands for what the page leaves out. */
const outputPattern = (shown) => new RegExp(`^${shown.split('…').map(escapeRegExp).join('.*?')}`, 'ms');

function applyDiff(source, diff) {
  const lines = diff.split('\n');
  const [before, after] = ['-', '+'].map((mark) =>
    lines.flatMap((line) => (line.startsWith(mark) ? line.slice(1) : [])).join('\n'),
  );
  expect(source).toContain(before);
  return source.replace(before, () => after);
}

test('the tutorial leads from a red run to a green one', { timeout: 240_000 }, async () => {
  const [cwd, env] = [makeProject(), readerEnvironment()];
  const verdicts = [];
  let file;
  let output;
  for (const { language, body } of blocksOf(read(packagePath(), 'docs/tutorial.md'))) {
    if (language === 'sh') {
      for (const command of body.trim().split('\n')) output = await runCommand(command, { cwd, env });
      verdicts.push(...(output.match(/^(?:PASSED|FAILED|UNVERIFIED)\b/m) ?? []));
    } else if (language === 'text') {
      expect(output).toMatch(outputPattern(body));
    } else if (language === 'diff') {
      writeFiles(cwd, { [file]: applyDiff(read(cwd, file), body) });
    } else {
      file = /^(?:\/\/|<!--) (\S+)/.exec(body)?.[1];
      expect(file, `The first line must name the file:\n${body}`).toBeDefined();
      writeFiles(cwd, { [file]: body });
    }
  }
  expect(verdicts).toEqual(['FAILED', 'PASSED', 'PASSED']);
});
