import os from 'node:os';
import { z } from 'zod';
import { checkInput } from '../../config/check-input.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { option } from '../../core/options.ts';
import { serverOptionsSchema, serveTeam } from '../../http/team/server.ts';
import { work } from '../../queue/team/worker.ts';
import { defineCommand } from '../command.ts';

const redis = option(z.string(), 'The Redis server; `LOOKSEE_REDIS_URL` keeps its password off the command line.', {
  value: '<url>',
});

function redisUrl({ redis }: { redis?: string }, env: Environment): string {
  const url = redis ?? env.LOOKSEE_REDIS_URL;
  if (url) return url;
  throw new DefectError('invalid_arguments', 'No Redis server is named.', 'Add --redis redis://HOST:6379.');
}

export const serverCommand = defineCommand({
  description: "Serve a team's queue and its dashboard; workers run the requests.",
  input: serverOptionsSchema.extend({ redis }),
  format: 'pretty',
  async run({ options, output, services }) {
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
  },
});

export const workerCommand = defineCommand({
  description: "Run a server's requests, one at a time; it runs each project's own code, with no sandbox.",
  input: z.strictObject({ redis, name: option(z.string(), 'Its name in the dashboard.') }),
  async run({ options, services }) {
    const { env } = services;
    const name = options.name ?? `${os.hostname()}-${process.pid}`;
    await work({ redis: redisUrl(options, env), name, server: env.LOOKSEE_SERVER_URL || undefined }, services);
  },
});
