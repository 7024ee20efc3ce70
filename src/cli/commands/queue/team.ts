import os from 'node:os';
import type { Environment } from '../../../core/context.ts';
import { DefectError } from '../../../core/defect.ts';
import { type CliCommand, numberFlag } from '../../command.ts';

const REDIS_FLAG = [
  '--redis <url>',
  'the Redis server; LOOKSEE_REDIS_URL keeps its password off the command line',
] as const;

function redisUrl({ redis }: { redis?: string }, env: Environment): string {
  const url = redis ?? env.LOOKSEE_REDIS_URL;
  if (url) return url;
  throw new DefectError('invalid_arguments', 'No Redis server is named.', 'Add --redis redis://HOST:6379.');
}

export const serverCommand: CliCommand = {
  usage: 'server',
  description: "serve a team's queue and its dashboard; workers run the requests",
  format: 'pretty',
  flags: (command) =>
    command
      .option(...REDIS_FLAG)
      .option('--port <n>', 'the port; 4780 by default, and 0 for any that is free', numberFlag)
      .option('--host <address>', 'the address to listen at; 127.0.0.1 by default')
      .option('--url <url>', 'the address at which workers reach it, where that is another')
      .option('--data <folder>', 'where it keeps runs and waiting requests'),
  async run({ options, output, services }) {
    const [{ serverOptionsSchema, serveTeam }, { checkInput }] = await Promise.all([
      import('../../../http/team/server.ts'),
      import('../../../config/check-input.ts'),
    ]);
    const checked = checkInput('server', serverOptionsSchema, { ...options, redis: redisUrl(options, services.env) });
    await serveTeam(checked, services, (address) => {
      const { url, token, data } = address;
      output.answer(address, ({ dim }) => [
        `Looksee's server is at ${url}`,
        `  Dashboard: ${url}/?token=${token ?? dim('(LOOKSEE_TOKEN)')}`,
        `  Clients:   LOOKSEE_SERVER_URL=${url}${token ? ` LOOKSEE_TOKEN=${token}` : ', and the same LOOKSEE_TOKEN'}`,
        `  Data:      ${data}`,
        'Whoever has the token, or can write to Redis, can run code on the workers.',
      ]);
    });
    return 0;
  },
};

export const workerCommand: CliCommand = {
  usage: 'worker',
  description: "run a server's requests, one at a time; it runs each project's own code, with no sandbox",
  flags: (command) => command.option(...REDIS_FLAG).option('--name <name>', 'its name in the dashboard'),
  async run({ options, services }) {
    const { work } = await import('../../../queue/team/worker.ts');
    const { env } = services;
    const name = options.name ?? `${os.hostname()}-${process.pid}`;
    await work({ redis: redisUrl(options, env), name, server: env.LOOKSEE_SERVER_URL || undefined }, services);
    return 0;
  },
};
