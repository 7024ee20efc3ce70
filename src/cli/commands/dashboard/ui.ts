import { once } from 'node:events';
import { type CliCommand, numberFlag } from '../../command.ts';

export const uiCommand: CliCommand<{ port?: number | string; open: boolean }> = {
  usage: 'ui',
  description: 'serve the dashboard on this machine, and print its address',
  format: 'pretty',
  flags: (command) =>
    command
      .option('--port <n>', 'the port; any that is free by default', numberFlag)
      .option('--no-open', 'do not open it in a browser'),
  async run({ options, output, services }) {
    const [{ serveLocally }, { openAddress }] = await Promise.all([
      import('../../../http/local.ts'),
      import('../../../host/open-address.ts'),
    ]);
    await using dashboard = await serveLocally(options.port, services);
    const { url } = dashboard;
    output.answer({ url }, (colors) => [
      `The dashboard is at ${url}`,
      colors.dim('The address holds its token, so keep it to yourself. Ctrl-C ends it.'),
    ]);
    if (options.open) await openAddress(url, services.env);
    if (!services.signal.aborted) await once(services.signal, 'abort');
    return 0;
  },
};
