import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { git } from '../support/git.js';
import { looksee, writeFiles } from '../support/project.js';
import { shopRepository } from '../support/shop.js';

const LOGIN = html(
  '<label>Email <input></label><label>Password <input type="password"></label><button>Sign in</button><p></p>',
  `$('button').onclick = () => { $('p').textContent = 'Welcome'; };`,
);

const examplesIn = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code);
const commandsIn = (text) =>
  examplesIn(text, 'sh')
    .flatMap((block) => block.trim().split('\n'))
    .map((line) => line.replace(/^.*?looksee(?:\.js'?)? |\s+#.*/g, ''));

test('every example in llms.txt and in the instruction file works', { timeout: 180_000 }, async () => {
  const { cwd } = shopRepository();
  const env = { TEST_PASSWORD: 'fern-and-moss', LOOKSEE_DAEMON: '1' };
  await looksee(cwd, ['init', '--yes'], env);
  const llms = fs.readFileSync(new URL('../../llms.txt', import.meta.url), 'utf8');
  const guide = fs.readFileSync(path.join(cwd, '.looksee/INSTRUCTIONS.md'), 'utf8');
  expect([commandsIn(guide), examplesIn(guide, 'json')]).toEqual([commandsIn(llms), examplesIn(llms, 'json')]);

  const { url } = await serveApp({ '/': LOGIN, '/login': LOGIN });
  const flows = examplesIn(llms, 'json').map((example) => JSON.parse(example));
  const server = `import('node:http').then((http) => http.createServer((_, r) => r.end(${JSON.stringify(LOGIN)})).listen(process.env.PORT));`;
  writeFiles(cwd, { 'looksee.config.json': { baseUrl: url, flows }, 'server.js': server });
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--amend', '--no-edit');
  const inline = [...llms.matchAll(/`looksee (probe [^`]+)`/g)].map(([, command]) => command);
  const commands = [...commandsIn(llms), ...inline];
  expect(commands.length).toBeGreaterThan(5);
  for (const command of commands) {
    const args = command.split(' ').map((word) => ({ URL: url, ID: flows[0].id, SELECTOR: 'button' })[word] ?? word);
    const { exit, stdout, stderr } = await looksee(cwd, args, env);
    expect(exit, `${command}: ${stdout}${stderr}`).toBe(0);
  }
});

test('tools prints the same definitions in both shapes, and calls one', async () => {
  const { cwd } = shopRepository();
  const [openai, anthropic] = await Promise.all(
    ['openai', 'anthropic'].map((format) => looksee(cwd, ['tools', '--format', format])),
  );
  expect(
    openai.json.map(({ type, function: { parameters, ...rest } }) => [type, { ...rest, input_schema: parameters }]),
  ).toEqual(anthropic.json.map((tool) => ['function', tool]));
  expect(anthropic.json[0]).toMatchObject({ name: 'verify_start', input_schema: { type: 'object' } });
  expect((await looksee(cwd, ['tools', 'verify_list', '{}'])).json).toEqual({ runs: [] });
});
