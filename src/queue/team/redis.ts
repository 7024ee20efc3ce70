import type { Redis } from 'ioredis';
import { DefectError } from '../../core/defect.ts';
import { optionalPackage } from '../../host/optional-package.ts';

const CONNECT_MS = 5000;
const RECONNECT_MS = 500;

/** Host and port only: the URL may hold a password. */
export const redisAddress = ({ options }: Redis): string => `${options.host}:${options.port}`;

/** A connection that was made once, and from then on comes back by itself. */
export async function connectRedis(
  url: string,
  options: { commandTimeout?: number; enableOfflineQueue?: boolean } = {},
) {
  if (!URL.canParse(url) || !/^rediss?:$/.test(new URL(url).protocol)) {
    const hint = 'Give it as redis://HOST:PORT, or rediss:// for TLS.';
    throw new DefectError('invalid_arguments', '--redis is not the URL of a Redis server.', hint);
  }
  const { Redis: Client } = await optionalPackage('server', import('ioredis'));
  const redis = new Client(url, { ...options, maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS });
  let cause = 'it does not answer';
  redis.on('error', (error: NodeJS.ErrnoException) => {
    cause = error.code ?? error.message;
  });
  const isUp = await new Promise<boolean>((resolve) => {
    const timer = setTimeout(resolve, CONNECT_MS, false);
    redis.once('ready', () => {
      clearTimeout(timer);
      resolve(true);
    });
  });
  if (isUp) return redis;
  redis.disconnect();
  const hint = 'Start Redis, or correct --redis.';
  throw new DefectError('queue_unavailable', `Redis at ${redisAddress(redis)} cannot be reached: ${cause}.`, hint);
}
