import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import jsonc from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { readHookEvent } from '../../src/cli/hook-event.ts';
import { withSection } from '../../src/config/agent-files/section.ts';
import { addTomlServer } from '../../src/config/init/agents/toml-settings.ts';
import { toDefect } from '../../src/core/defect.ts';
import { read, snapshot } from '../support/files.js';
import { git } from '../support/git.js';
import { entrances } from '../support/in-process.js';
import { BIN, CONFIG, makeProject, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';
import { installedShop, shopConfig } from './shop.js';

const SERVER = { command: 'node', args: [BIN, 'mcp'] };
const LINKED = 'node_modules/.bin/looksee';
const CONNECT = ['--mcp', '--hook'];

const init = async (cwd, ...args) =>
  (await (await entrances(cwd)).cli('init', '--json', '--skip-runtime', ...args)).json;
const settings = (cwd, name) => jsonc.parse(read(cwd, name).replace('\ufeff', ''));
const has = (cwd, name) => fs.existsSync(path.join(cwd, name));

async function expectSettled(cwd, top, ...args) {
  const { files } = await init(cwd, ...args);
  expect(files.filter(({ action }) => action !== 'unchanged')).toEqual([]);
  expect(git(top, 'status', '--short', '--untracked-files=all')).not.toContain('settings.local.json');
}

test.each([
  ['[ mcp_servers . "looksee" ]\ncommand = "mine"', false],
  ['[mcp_servers]\nlooksee = { command = "mine" }', false],
  ['mcp_servers = { other = { command = "x" } }', false],
  ['[broken', false],
  ['# [mcp_servers.looksee]\nnote = """\n[mcp_servers.looksee]\n"""\n', true],
  ['[mcp_servers.other]\r\nargs = [\r\n  "a]", # it\'s one\r\n]\r\n[projects."/a b"]\r\n', true],
])('the TOML %j takes a server: %s', (text, takes) => {
  expect(addTomlServer(SERVER, SERVER, [])(text).text?.startsWith(text) ?? false).toBe(takes);
});

test("a second init upgrades the first release's entries, and keeps what the user added to them", async () => {
  const group = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command, timeout: 77 }] }] } });
  const placed = { command: `\${workspaceFolder}/${LINKED}`, args: ['mcp'] };
  const stop = `${LINKED} hook stop`;
  const { app } = installedShop('.', {
    '.mcp.json': `\ufeff{\r\n\t"mcpServers": {\r\n\t\t// ours\r\n\t\t"looksee": {"command": "${LINKED}", "args": ["mcp"], "env": {"A": "b"}}\r\n\t}\r\n}\r\n`,
    '.claude/settings.json': group(`cd "$CLAUDE_PROJECT_DIR" && ${stop}`),
    '.codex/config.toml': `[mcp_servers.looksee]\r\ncommand = "${LINKED}"\r\nargs = ["mcp"]\r\ntool_timeout_sec = 77 # mine\r\n`,
    '.codex/hooks.json': group(`cd "$(git rev-parse --show-toplevel)" && ${stop}`),
    '.cursor/mcp.json': { mcpServers: { looksee: placed } },
    '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: `${stop} --agent cursor`, timeout: 77 }] } },
    '.vscode/mcp.json': { servers: { looksee: { type: 'stdio', ...placed } } },
    '.github/hooks/looksee.json': {
      version: 1,
      hooks: { agentStop: [{ type: 'command', bash: stop, powershell: stop, cwd: '.', timeoutSec: 77 }] },
    },
  });
  expect((await init(app, ...CONNECT)).warnings).toEqual([]);
  const inMain = expect.stringContaining('--git-common-dir');
  const server = { command: 'sh', args: expect.arrayContaining([inMain]) };
  expect(read(app, '.mcp.json')).toMatch(/^\ufeff\{\r\n.*\/\/ ours\r\n/s);
  expect(read(app, '.mcp.json') + read(app, '.codex/config.toml')).not.toMatch(/[^\r]\n/);
  expect(settings(app, '.mcp.json').mcpServers.looksee).toEqual({ ...server, env: { A: 'b' } });
  expect(settings(app, '.cursor/mcp.json').mcpServers.looksee).toEqual(server);
  expect(settings(app, '.vscode/mcp.json').servers.looksee).toEqual({ type: 'stdio', ...server });
  expect(read(app, '.codex/config.toml')).toMatch(/command = "sh"\r\n.*\r\ntool_timeout_sec = 77 # mine\r\n$/s);
  expect(settings(app, '.claude/settings.json')).toEqual(group(inMain));
  expect(settings(app, '.codex/hooks.json')).toEqual(group(inMain));
  expect(settings(app, '.cursor/hooks.json').hooks.stop).toEqual([{ command: inMain, timeout: 77 }]);
  expect(settings(app, '.github/hooks/looksee.json').hooks.agentStop).toEqual([
    { type: 'command', bash: inMain, powershell: `${stop} --agent copilot`, cwd: '.', timeoutSec: 77 },
  ]);
  await expectSettled(app, app, ...CONNECT);
});

test('a hook that the user wrote is neither changed nor doubled', async () => {
  const mine = JSON.stringify({ hooks: { Stop: [{ hooks: [{ command: 'nice looksee hook stop' }] }] } });
  const cwd = makeRepository({ '.claude/settings.json': mine, '.codex/hooks.json': mine });
  await init(cwd, '--hook');
  expect([read(cwd, '.claude/settings.json'), read(cwd, '.codex/hooks.json')]).toEqual([mine, mine]);
  expect(has(cwd, '.claude/settings.local.json')).toBe(false);
});

test('Codex and Gemini CLI are told the names of the variables that the project needs, and later ones too', async () => {
  const needing = (name) => ({ [CONFIG]: shopConfig({ baseUrl: `http://localhost/\${${name}}/\${RANDOM}` }) });
  const cwd = makeProject({ ...needing('FIRST_PASSWORD'), '.npmrc': '//example.test/:_authToken=${NPM_TOKEN}' });
  const args = ['--mcp', '--agent', 'codex', '--agent', 'gemini'];
  await init(cwd, ...args);
  writeFiles(cwd, needing('SECOND_PASSWORD'));
  await init(cwd, ...args);
  const wanted = expect.arrayContaining(['FIRST_PASSWORD', 'SECOND_PASSWORD', 'NPM_TOKEN', 'OPENAI_API_KEY']);
  const { env_vars } = parseToml(read(cwd, '.codex/config.toml')).mcp_servers.looksee;
  const { env } = settings(cwd, '.gemini/settings.json').mcpServers.looksee;
  expect([env_vars, Object.keys(env), env.NPM_TOKEN]).toEqual([wanted, wanted, '$NPM_TOKEN']);
  expect(env_vars).not.toContain('RANDOM');
});

test("Gemini CLI's one file takes the server and the hook, and OpenCode's keeps its name and comments", async () => {
  const cwd = makeProject({
    '.gemini/settings.json': { ui: {} },
    'opencode.jsonc': '{\n  // mine\n  "model": "m"\n}\n',
  });
  const { agents, warnings } = await init(cwd, ...CONNECT);
  expect([agents, warnings]).toEqual([['Gemini CLI', 'OpenCode'], [expect.stringMatching('OpenCode has no hook')]]);
  expect(settings(cwd, '.gemini/settings.json')).toMatchObject({
    ui: {},
    mcpServers: { looksee: { command: 'node' } },
    hooks: { AfterAgent: [{ hooks: [{ timeout: 900_000 }] }] },
  });
  expect(settings(cwd, 'opencode.jsonc')).toMatchObject({ model: 'm', mcp: { looksee: { type: 'local' } } });
  expect([read(cwd, 'opencode.jsonc').includes('// mine'), has(cwd, 'opencode.json')]).toEqual([true, false]);
  expect(read(cwd, 'GEMINI.md')).toContain('Looksee');
});

describe('in a monorepo', () => {
  test("the agents of the top are set up there and in the app's folder, with one hook for each app", async () => {
    const { top, app } = installedShop(
      'apps/web',
      {},
      { '.claude/a': '', '.github/hooks/a': '', 'apps/web admin/a': '' },
    );
    expect((await init(app, ...CONNECT)).agents).toEqual(['Claude Code', 'Copilot']);
    for (const name of ['AGENTS.md', '.mcp.json', '.claude/skills/looksee/SKILL.md', '.github/hooks/looksee.json']) {
      expect([name, has(top, name), has(app, name)]).toEqual([name, true, true]);
    }
    await expectSettled(app, top, ...CONNECT);

    const second = path.join(top, 'apps/web admin');
    expect((await init(second, ...CONNECT)).warnings).toContain('The server was not added to ../../.mcp.json.');
    await init(top, '--hook');
    await init(second, '--hook');
    const folders = settings(top, '.github/hooks/looksee.json').hooks.agentStop.map(({ cwd }) => cwd);
    expect(folders).toEqual(['apps/web', 'apps/web admin', '.']);
    expect(settings(top, '.claude/settings.json').hooks.Stop).toHaveLength(3);
    expect(settings(top, '.claude/settings.local.json').hooks.Stop).toHaveLength(3);
  });

  test('Codex, which runs the hooks of both folders, gets one at the top only', async () => {
    const { top, app } = installedShop('apps/web');
    await init(app, '--hook', '--agent', 'codex');
    expect([has(top, '.codex/hooks.json'), has(app, '.codex/hooks.json')]).toEqual([true, false]);
  });

  test('a top with no sign of an agent is left alone by a plain init', async () => {
    const { top, app } = installedShop('apps/web');
    expect((await init(app)).files.filter((file) => file.path.startsWith('..'))).toEqual([]);
    expect([has(app, 'AGENTS.md'), has(top, 'AGENTS.md')]).toEqual([true, false]);
  });

  test("a repository of dotfiles keeps the user's own settings", async () => {
    const home = process.env.HOME;
    writeFiles(home, { '.claude/settings.json': '{}', 'shop/a': '' });
    git(home, 'init');
    const { files } = await init(path.join(home, 'shop'), ...CONNECT);
    expect(files.filter((file) => file.path.startsWith('..'))).toEqual([]);
    expect(files.map((file) => file.path)).toContain('.claude/settings.json');
  });
});

describe("the project's own rules stay in view", () => {
  test('no CLAUDE.md is made, and one that imports AGENTS.md gets no second section', async () => {
    const cwd = makeProject({ 'AGENTS.md': 'Mine.', '.claude/a': '' });
    await init(cwd, ...CONNECT);
    expect(has(cwd, 'CLAUDE.md')).toBe(false);
    writeFiles(cwd, { 'CLAUDE.md': '@AGENTS.md\n' });
    await init(cwd);
    expect(read(cwd, 'CLAUDE.md')).toBe('@AGENTS.md\n');
  });

  test('a CLAUDE.md that an earlier init made comes to import AGENTS.md', async () => {
    const earlier = (text) => withSection(text, 'An earlier wording.', { at: 'end' });
    const cwd = makeProject({ 'AGENTS.md': earlier('Mine.'), 'CLAUDE.md': earlier('') });
    await init(cwd);
    expect(read(cwd, 'CLAUDE.md')).toMatch(/^@AGENTS\.md\n\n<!-- looksee:begin.*SKILL\.md/s);
    expect(read(cwd, 'AGENTS.md')).toMatch(/^Mine\.\n\n<!-- looksee:begin.*SKILL\.md/s);
    const before = snapshot(cwd);
    await init(cwd);
    expect(snapshot(cwd)).toEqual(before);
  });

  test('a new AGENTS.md points to the rules in CLAUDE.md', async () => {
    const cwd = makeProject({ 'CLAUDE.md': 'Mine.' });
    await init(cwd);
    expect(read(cwd, 'AGENTS.md')).toMatch(/^Read this project's rules in CLAUDE\.md/);
  });
});

describe('the skill', () => {
  const SKILL = '.agents/skills/looksee/SKILL.md';

  test('has its front matter first and the guide of INSTRUCTIONS.md, and keeps notes after it', async () => {
    const cwd = makeProject({ '.claude/a': '' });
    await init(cwd);
    const [, front, guide] = /^---\n(.*?)\n---\n.*?-->\n\n(.*)\n\nEvery step/s.exec(read(cwd, SKILL));
    expect(parseYaml(front)).toEqual({ name: 'looksee', description: expect.stringMatching(/^.{50,1024}$/) });
    expect(read(cwd, '.looksee/INSTRUCTIONS.md')).toContain(guide);
    expect(read(cwd, '.agents/skills/looksee/reference.md')).toContain('## Assertions');
    expect(read(cwd, '.claude/skills/looksee/SKILL.md')).toBe(read(cwd, SKILL));

    const current = `${read(cwd, SKILL)}My note.\n`;
    writeFiles(cwd, { [SKILL]: withSection(current, 'An earlier wording.', { at: 'end' }) });
    await init(cwd);
    expect(read(cwd, SKILL)).toBe(current);
  });

  test("of the same name that is the user's own is left alone", async () => {
    const cwd = makeProject({ [SKILL]: 'Mine.' });
    expect((await init(cwd)).files).toContainEqual({ path: SKILL, action: 'kept', note: expect.any(String) });
    expect(read(cwd, SKILL)).toBe('Mine.');
  });
});

test('on Windows the hook comes with a warning, and the server needs no sh', async () => {
  const { app } = installedShop('.');
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  expect((await init(app, ...CONNECT)).warnings).toEqual([expect.stringMatching(/cannot verify .* on Windows/)]);
  expect(settings(app, '.mcp.json').mcpServers.looksee).toEqual({ command: LINKED, args: ['mcp'] });
});

test.each([
  [{ status: 'completed' }, false],
  [{ status: 'aborted' }, true],
  [{ status: 'error' }, true],
  [{ background_tasks: [{ type: 'shell' }, { type: 'monitor' }, null] }, false],
  [{ background_tasks: [{ type: 'shell' }, { type: 'subagent' }] }, true],
  [{ background_tasks: [{ type: 'workflow' }] }, true],
])('the stop %j is unfinished: %s', async (event, isUnfinished) => {
  expect(await readHookEvent(Readable.from([JSON.stringify(event)]))).toMatchObject({ isUnfinished });
});

test.each([
  ['listen EPERM: operation not permitted 127.0.0.1:20000', true],
  ["EROFS: read-only file system, mkdir '/home/ada/.cache'", true],
  ['connect ECONNREFUSED 127.0.0.1:20000', false],
])('the hint for "%s" names a sandbox: %s', (message, names) => {
  expect(toDefect(new Error(message)).hint.includes('sandbox')).toBe(names);
});
