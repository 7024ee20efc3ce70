import { oneLine } from '../../../core/text.ts';
import { levelMark } from '../../../report/terminal/marks.ts';
import type { CliCommand } from '../../command.ts';

const DONE = { create: 'created', update: 'updated', unchanged: 'unchanged', kept: 'left alone' };
const PLANNED = { ...DONE, create: 'would be created', update: 'would be updated' };

export const initCommand: CliCommand = {
  usage: 'init',
  description: 'write the configuration and the instructions for coding agents; safe to repeat',
  format: 'pretty',
  errorExitCode: 1,
  flags(command) {
    command
      .option('-y, --yes', 'ask no questions, as without a terminal')
      .option('-f, --force', 'write a new agent section beside one that was edited')
      .option('--dry-run', 'say what would change, and change nothing')
      .option('--skip-runtime', 'do not look for a browser or download one')
      .option('--skip-agent-files', 'write no instructions for agents')
      .option('--mcp', "add the MCP server to the coding agents' project settings")
      .option('--hook', 'add a stop hook, which keeps an agent from finishing while its change is red')
      .option('--base-url <url>', 'where the app is served (else LOOKSEE_BASE_URL or VERFIX_BASE_URL)')
      .option('--mode <mode>', 'the mode to record (else LOOKSEE_MODE or VERFIX_MODE)')
      .option('--ai-provider <name>', 'the model provider to record (else LOOKSEE_AI_PROVIDER or VERFIX_AI_PROVIDER)')
      .option('--ai-model <name>', 'the model to record (else LOOKSEE_AI_MODEL or VERFIX_AI_MODEL)')
      .option('--ai-key <key>', "the key to record (else LOOKSEE_AI_KEY, VERFIX_AI_KEY or the provider's variable)");
  },
  async run({ options: { yes, ...options }, output, services, terminal }) {
    const { init } = await import('../../../operations/init.ts');
    const asks = terminal.interactive && !yes && !output.isJson;
    const answers = asks ? await (await import('./init-wizard.ts')).askSettings(options, services) : {};
    const result = await init.call({ ...options, ...answers }, services);
    output.answer(result, (colors) => [
      ...result.files.flatMap(({ path, action, note }) => [
        `${levelMark(action === 'kept' ? 'warning' : 'ok', colors)} ${oneLine(path)} ${colors.dim((result.dry_run ? PLANNED : DONE)[action])}`,
        ...(note ? [`  ${oneLine(note)}`] : []),
      ]),
      ...result.warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`),
      '',
      ...(result.dry_run
        ? ['Nothing was written.']
        : [
            'Start your app, then:',
            `  ${colors.cyan(`${result.executable} look URL`)}  ${colors.dim('gives the selectors for a flow')}`,
            `  ${colors.cyan(`${result.executable} run`)}       ${colors.dim('checks the flows')}`,
          ]),
    ]);
    return 0;
  },
};
