import { expect, test } from 'vitest';
import { addTomlServer } from '../../src/config/init/agents/toml-settings.ts';
import { BIN } from '../support/project.js';

const SERVER = { command: 'node', args: [BIN, 'mcp'] };

test.each([
  ['[ mcp_servers . "looksee" ]\ncommand = "mine"', false],
  ['[mcp_servers]\nlooksee = { command = "mine" }', false],
  ['mcp_servers = { other = { command = "x" } }', false],
  ['[broken', false],
  ['# [mcp_servers.looksee]\nnote = """\n[mcp_servers.looksee]\n"""\n', true],
  ['[mcp_servers.other]\r\nargs = [\r\n  "a]", # it\'s one\r\n]\r\n[projects."/a b"]\r\n', true],
])('the TOML %j takes a server: %s', (text, takes) => {
  expect(addTomlServer(SERVER)(text).text?.startsWith(text) ?? false).toBe(takes);
});
