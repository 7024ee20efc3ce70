import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { configOption, option, switchOption } from '../../src/core/options.ts';
import { optionalPackage } from '../../src/host/optional-package.ts';
import { defineOperation } from '../../src/operations/operation.ts';
import { OPERATIONS } from '../../src/operations/table.ts';
import { entrances } from '../support/in-process.js';
import { makeProject } from '../support/project.js';

const greetOperation = defineOperation({
  name: 'greet',
  description: 'Greet someone.',
  input: z.strictObject({
    name: z.string(),
    config: configOption,
    howOften: option(z.number().int().min(1), 'How often.'),
    loudly: switchOption('Shout.', { short: 'l' }),
  }),
  async handler({ name, config, howOften = 1, loudly }) {
    return { greeting: `Hello ${name}${loudly ? '!' : '.'}`.repeat(howOften), config };
  },
  command: { args: '<name>', lines: ({ greeting }) => [greeting] },
  tool: {},
  route: 'POST',
});

test('an operation and its line in the table give a command, a tool and a route', async () => {
  OPERATIONS.greet = async () => greetOperation;
  onTestFinished(() => delete OPERATIONS.greet);
  const { cli, tool, http } = await entrances(makeProject());
  const post = (body) => http('/api/greet', { method: 'POST', body: JSON.stringify(body) });
  const twice = { greeting: 'Hello you!Hello you!' };

  expect((await cli('greet', 'you')).text).toBe('Hello you.\n');
  expect((await cli('greet', 'you', '-l', '--how-often', '2', '--json')).json).toEqual(twice);
  expect((await cli('greet', '--help')).text).toMatch(/--how-often <n> +How often\./);
  expect(await tool('greet', { name: 'you', loudly: true, how_often: 2 })).toEqual(twice);
  expect(await post({ name: 'you', loudly: true, howOften: 2, config: 'other.json' })).toEqual(twice);

  const refusals = [
    (await cli('greet', 'you', '--how-often', 'two', '--json')).json,
    await tool('greet', { name: 'you', how_often: 0 }),
    await tool('greet', { name: 'you', config: 'other.json' }),
    await post({ name: 'you', howOften: 0 }),
  ];
  for (const refusal of refusals) expect(refusal.error).toBe('invalid_arguments');
});

test('only an operation that asks for a route has one', async () => {
  const { http } = await entrances(makeProject({ 'looksee.config.json': { flows: [{ id: 'home' }] } }));
  expect((await http('/api/flows')).flows).toMatchObject([{ id: 'home' }]);
  for (const name of ['install', 'constructor']) {
    expect((await http(`/api/${name}`, { method: 'POST', body: '{}' })).error).toBe('not_found');
  }
});

test('a missing optional package is named, with the command that installs it', async () => {
  const missing = Object.assign(new Error('Cannot find package'), { code: 'ERR_MODULE_NOT_FOUND' });
  const { defect } = await optionalPackage('server', Promise.reject(missing)).catch((error) => error);
  expect(defect).toMatchObject({ code: 'queue_unavailable', hint: expect.stringContaining('npm install bullmq') });
});
