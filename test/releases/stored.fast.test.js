import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RunbookProofs } from '../../src/app/proof.ts';
import { loadCommands } from '../../src/cli/command-table.ts';
import { buildProgram } from '../../src/cli/main.ts';
import { readUserSettings } from '../../src/config/user-settings.ts';
import { LaneLedger } from '../../src/store/lanes.ts';
import { RunStore } from '../../src/store/runs.ts';
import { entrances } from '../support/in-process.js';
import { releasedProject } from './release.js';

test('the runs of a release open whole, in every entrance', async () => {
  const { cwd, files } = releasedProject();
  const { cli, tool, http } = await entrances(cwd);
  const { runs } = (await cli('list', '--json')).json;
  expect(runs.map(({ kind, verdict }) => `${kind} ${verdict}`)).toEqual([
    'verify failed',
    'verify passed',
    'run passed',
  ]);
  for (const { execution_id: id, verdict } of runs) {
    const written = JSON.parse(files[`.looksee/runs/${id}/run.json`]);
    expect(await new RunStore(path.join(cwd, '.looksee')).read(id)).toEqual(written);
    const shown = (await cli('show', id, '--json')).json;
    expect(shown).toMatchObject({ verdict, findings: written.findings, artifacts: { trace: expect.any(String) } });
    expect((await http(`/api/runs/${id}`)).behaviours).toHaveLength(written.cells.length);
  }
  const [failed, accepted] = runs.map(({ execution_id }) => execution_id);
  expect((await tool('verify_status', { run_id: failed })).counts).toEqual({ passed: 1, failed: 1 });
  const { steps, page } = (await cli('diff', accepted, '--json')).json;
  expect(steps.filter(({ identical }) => !identical).map(({ flow }) => flow)).toContain('account');
  expect(fs.readFileSync(page, 'utf8')).toContain('data:image/');
});

test('its lanes, proofs and settings still count', async () => {
  const { cwd, files, saveUserSettings } = releasedProject();
  const workDir = path.join(cwd, '.looksee');
  const lanes = new LaneLedger(workDir);
  // The first lane failed. The second was asked wrongly, which uses up no attempt.
  expect([await lanes.nextAttempt('cart'), await lanes.nextAttempt('typo')]).toEqual([2, 1]);
  const proof = Object.keys(files).find((name) => name.startsWith('.looksee/proofs/'));
  expect(await new RunbookProofs(workDir).has(path.parse(proof).name)).toBe(true);
  saveUserSettings();
  expect(await readUserSettings(process.env)).toEqual({ runbookBootstrap: false, visualVerification: true });
});

test('its commands still take their arguments and flags', async () => {
  const { commands } = buildProgram(await loadCommands(), async () => {});
  const released = fs.readFileSync(new URL('b7c4468-commands.txt', import.meta.url), 'utf8');
  for (const [name, ...words] of released
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(' '))) {
    const { registeredArguments, options } = commands.find((one) => one.name() === name);
    const taken = [
      ...registeredArguments.map(({ required }) => (required ? '<x>' : '[x]')),
      ...options.map(({ short, long, required, optional, variadic }) =>
        [short && `${short}/`, long, required && '<', optional && '[', variadic && '...'].filter(Boolean).join(''),
      ),
    ];
    expect([...taken, '-h/--help'], name).toEqual(expect.arrayContaining(words));
  }
});
