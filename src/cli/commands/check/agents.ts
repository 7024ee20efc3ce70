import { Option } from 'commander';
import { DefectError } from '../../../core/defect.ts';
import { Output } from '../../../report/terminal/output.ts';
import { type CliCommand, CONFIG_FLAG } from '../../command.ts';

export const mcpCommand: CliCommand = {
  usage: 'mcp',
  description: 'serve the tools for coding agents over MCP, on stdio; also `verify mcp`',
  flags: (command) => command.option(...CONFIG_FLAG),
  async run({ options, services }) {
    await (await import('../../../mcp/server.ts')).serveMcp(services, options.config as string | undefined);
    return 0;
  },
};

export const toolsCommand: CliCommand = {
  usage: 'tools [name] [input]',
  description: 'print the same tools as function definitions; with a name and its input as JSON, call that tool',
  format: 'json',
  flags: (command) =>
    command.addOption(
      new Option('--format <api>', 'whose shape to print').choices(['openai', 'anthropic']).default('openai'),
    ),
  async run({ options, args: [name, input = '{}'], services, terminal }) {
    const [{ inputSchemaOf, toolsFor }, { queueForTools }] = await Promise.all([
      import('../../../mcp/tools.ts'),
      import('../../../mcp/queue.ts'),
    ]);
    const tools = toolsFor(queueForTools(services));
    const output = new Output(terminal, true);
    if (name === undefined) {
      const definitions = tools.map((tool) => {
        const [about, schema] = [{ name: tool.name, description: tool.description }, inputSchemaOf(tool)];
        return options.format === 'anthropic'
          ? { ...about, input_schema: schema }
          : { type: 'function', function: { ...about, parameters: schema } };
      });
      output.answer(definitions, () => []);
      return 0;
    }
    const { callTool } = await import('../../../mcp/call-tool.ts');
    const {
      content: [first],
      isError,
    } = await callTool(tools, name, parseInput(input), services);
    output.lines([first?.type === 'text' ? first.text : '']);
    return isError ? 2 : 0;
  },
};

function parseInput(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new DefectError('invalid_arguments', "The tool's input is not JSON.", 'Give it as one quoted JSON object.');
  }
}
