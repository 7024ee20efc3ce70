import { z } from 'zod';
import { DefectError } from '../../core/defect.ts';
import { plural } from '../../core/text.ts';
import { orderAll } from '../../daemon/control.ts';
import { daemonUniverses } from '../../daemon/universe-client.ts';
import { universeOperation } from '../../operations/universe.ts';
import { commandOf, defineCommand } from '../command.ts';

export const universeCommand = commandOf(universeOperation(daemonUniverses));

export const daemonCommand = defineCommand({
  description: 'Show ("status") or end ("stop") the process that keeps a browser ready.',
  input: z.strictObject({ action: z.string() }),
  args: '<action>',
  format: 'pretty',
  async run({ options: { action }, output, services }) {
    if (action !== 'status' && action !== 'stop') {
      throw new DefectError('invalid_arguments', `There is no daemon action "${action}".`, 'Use "status" or "stop".');
    }
    const daemons = await orderAll(services.env, action);
    const document =
      action === 'stop'
        ? { running: false, stopped: daemons.length }
        : { running: daemons.length > 0, pid: daemons[0]?.pid, daemons };
    const lines = daemons.map(({ pid, served, uptime_ms, memory_bytes }) =>
      action === 'stop'
        ? `Stopped the daemon (pid ${pid}).`
        : `The daemon is running: pid ${pid}, ${plural(served, 'command')} in ${Math.round(uptime_ms / 1000)} s, ${Math.round(memory_bytes / 1e6)} MB.`,
    );
    output.answer(document, () => (lines.length ? lines : ['No daemon is running.']));
  },
});
