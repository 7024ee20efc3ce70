// The content of each generated file. This imports TypeScript, so generate.js bundles it first.

import { z } from 'zod';
import { loadCommands } from '../src/cli/command-table.ts';
import { buildProgram } from '../src/cli/main.ts';
import { code, table } from '../src/config/agent-files/markdown.ts';
import { schemaReference } from '../src/config/agent-files/schema-reference.ts';
import { configSchema } from '../src/core/config.ts';
import { LIMITS } from '../src/core/limits.ts';
import { llmsText } from '../src/mcp/llms-text.ts';
import { loadTools } from '../src/mcp/tools.ts';
import { codesPage } from './codes-page.js';
import { layerRules } from './layers.js';

const FORMAT_FLAGS = ['--output', '--json'];

function commandSection(command) {
  const usage = [command.name(), command.usage().replace('[options]', '').trim()].join(' ').trim();
  const options = command.options.filter(({ hidden }) => !hidden);
  const rows = options
    .filter(({ long }) => !FORMAT_FLAGS.includes(long))
    .map(({ flags, description }) => [code(flags), description]);
  const formats = rows.length < options.length ? ' Takes `--json`.' : '';
  const flagTable = rows.length ? [table(['Flag', 'Meaning'], rows)] : [];
  return [`### ${code(`looksee ${usage}`)}`, command.description() + formats, ...flagTable].join('\n\n');
}

async function reference() {
  const limits = Object.values(LIMITS).map(({ value, about }) => [value.toLocaleString('en-US'), about]);
  const sections = [
    '<!-- Generated from src/ by `node scripts/generate.js`. Edit the source, not this file. -->',
    '# Reference',
    '[Configuration](#configuration) · [Targets](#targets) · [Steps](#steps) · [Assertions](#assertions) · [Commands](#commands) · [Limits](#limits)',
    schemaReference(),
    '## Commands',
    'A command that takes `--json` also takes `-o, --output <format>`, with `json` or `pretty`.',
    ...buildProgram(await loadCommands(), async () => {}).commands.map(commandSection),
    '## Limits',
    table(['Limit', 'On what'], limits),
  ];
  return `${sections.join('\n\n')}\n`;
}

function jsonSchema() {
  const { $schema, ...schema } = z.toJSONSchema(configSchema, { target: 'draft-7', reused: 'ref' });
  // VS Code reads the two `allow` keys, and then accepts what Looksee's parser does.
  const about = { $schema, title: 'Looksee configuration', allowComments: true, allowTrailingCommas: true };
  return `${JSON.stringify({ ...about, ...schema }, null, 2)}\n`;
}

export default {
  'biome.layers.json': layerRules(),
  'looksee.schema.json': jsonSchema(),
  'docs/codes.md': codesPage(),
  'docs/reference.md': await reference(),
  'llms.txt': llmsText(await loadTools()),
};
