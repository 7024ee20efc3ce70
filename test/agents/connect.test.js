import fs from 'node:fs';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import { expect, test } from 'vitest';
import { read, snapshot } from '../support/files.js';
import { BIN, looksee, makeProject } from '../support/project.js';
import { makeRepository } from '../support/starting.js';
import { runWithInput } from './shop.js';

const init = async (cwd) => (await looksee(cwd, ['init', '--json', '--skip-runtime', '--mcp', '--hook'])).json;
const settings = (cwd, name) => jsonc.parse(read(cwd, name).replace('\ufeff', ''));
const SERVER = { command: 'node', args: [BIN, 'mcp'] };

test('with no sign of an agent it sets up Claude Code, and twice changes nothing', async () => {
  const cwd = makeProject();
  expect((await init(cwd)).agents).toEqual(['Claude Code']);
  expect(settings(cwd, '.mcp.json')).toEqual({ mcpServers: { looksee: SERVER } });
  const before = snapshot(cwd);
  await init(cwd);
  expect(snapshot(cwd)).toEqual(before);
});

test('each agent gets its own format, keeps what it had, and has a hook that runs', async () => {
  const cwd = makeRepository({
    '.mcp.json': '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"mine": { "command": "x" } // mine\r\n\t}\r\n}\r\n',
    '.claude/settings.json': { model: 'm', hooks: { Stop: [{ hooks: [{ type: 'command', command: 'lint' }] }] } },
    '.codex/config.toml': '# mine\nmodel = "m"',
    '.cursorrules': '',
    '.github/copilot-instructions.md': '',
    '.clinerules/rules.md': '',
  });
  const { warnings } = await init(cwd);
  expect(warnings).toEqual([expect.stringMatching(/Cline.*"mcp"/), expect.stringMatching(/Cline has no hook/)]);
  expect(read(cwd, '.mcp.json')).toMatch(/^\ufeff\{\r\n.*\} \/\/ mine\r\n/s);
  expect(read(cwd, '.mcp.json')).not.toMatch(/[^\r]\n/);
  expect(settings(cwd, '.mcp.json').mcpServers).toEqual({ mine: { command: 'x' }, looksee: SERVER });
  expect(settings(cwd, '.cursor/mcp.json').mcpServers.looksee).toEqual(SERVER);
  expect(settings(cwd, '.vscode/mcp.json').servers.looksee).toEqual({ type: 'stdio', ...SERVER });
  expect(read(cwd, '.codex/config.toml')).toBe(
    `# mine\nmodel = "m"\n\n[mcp_servers.looksee]\ncommand = "node"\nargs = [${JSON.stringify(BIN)}, "mcp"]\n`,
  );
  const [claude, codex, cursor, copilot] = [
    '.claude/settings.json',
    '.codex/hooks.json',
    '.cursor/hooks.json',
    '.github/hooks/looksee.json',
  ].map((name) => settings(cwd, name));
  expect([claude.model, claude.hooks.Stop[0].hooks[0].command, cursor.version, copilot.version]).toEqual([
    'm',
    'lint',
    1,
    1,
  ]);
  const before = snapshot(cwd);
  await init(cwd);
  expect(snapshot(cwd)).toEqual(before);

  fs.writeFileSync(path.join(cwd, 'looksee.config.json'), '{');
  for (const [command, folder, key] of [
    [claude.hooks.Stop[1].hooks[0].command, '.claude', 'reason'],
    [codex.hooks.Stop[0].hooks[0].command, '.codex', 'reason'],
    [cursor.hooks.stop[0].command, '.', 'followup_message'],
    [copilot.hooks.agentStop[0].bash, '.', 'reason'],
  ]) {
    const input = JSON.stringify({ session_id: command });
    const options = { cwd: path.join(cwd, folder), env: { CLAUDE_PROJECT_DIR: cwd }, input };
    expect(JSON.parse((await runWithInput(['sh', '-c', command], options)).stdout)[key]).toMatch('not valid JSON');
  }
});

test("what cannot be edited safely, and a user's own entry, are left alone", async () => {
  const files = {
    '.mcp.json': '{"mcpServers": {"looksee": {"command": "mine"}}}',
    '.claude/settings.json': '{"hooks": ',
    '.cursor/mcp.json': '{"mcpServers": []}',
    '.cursor/hooks.json': '{"hooks": {"stop": {}}}',
  };
  const [cwd, outside] = [makeProject(files), makeProject()];
  fs.symlinkSync(outside, path.join(cwd, '.codex'));
  expect((await init(cwd)).warnings).toHaveLength(6);
  for (const [name, content] of Object.entries(files)) expect(read(cwd, name)).toBe(content);
  expect(fs.readdirSync(outside)).toEqual([]);
});
