import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { Runbook } from '../core/runbook.ts';
import type { UniverseSpec } from '../core/universe.ts';
import { swallow } from '../host/debug-log.ts';
import { openTcpProxy } from '../host/tcp-proxy.ts';
import { Teardown } from '../host/teardown.ts';
import { checkOut } from './checkout.ts';
import { STORE_PORTS } from './databases/kinds.ts';
import { deploy } from './deploy.ts';
import { suppliedVariables } from './derive/supplied-variables.ts';

export interface Universe extends AsyncDisposable {
  origin: string;
  isRunning(): boolean;
}

/** An app that is told its own origin checks forms against it, so it must be told the one that visitors see. */
function seenAt(origin: string, runbook: Runbook): Runbook {
  const own = /http:\/\/(?:localhost|127\.0\.0\.1):\$\{(?:APP_)?PORT\}/g;
  const env = Object.entries(runbook.env ?? {}).map(([name, value]) => [name, value.replace(own, origin)]);
  return { ...runbook, env: runbook.env && Object.fromEntries(env) };
}

/** Serves one side of a run behind a port of ours, which is how `onVisit` hears of every request. */
export async function startUniverse(context: Context, spec: UniverseSpec, onVisit: () => void): Promise<Universe> {
  const { label, revision } = spec;
  await using teardown = new Teardown();
  const checkout = teardown.use(await checkOut(context, spec, revision));
  const proxy = teardown.use(await openTcpProxy(onVisit));
  const origin = `http://localhost:${proxy.port}`;
  const supplied = await suppliedVariables(spec.runbook, { folder: checkout.folder, home: context.cwd }, context.env);
  const env = { ...context.env, ...supplied };
  const deployment = await deploy({ ...context, env }, checkout, seenAt(origin, spec.runbook), {
    label,
    realPorts: true,
  });
  if ('failure' in deployment) {
    const { stage, command, lines } = deployment.failure;
    const message = [`The ${label} did not start: its ${stage} command \`${command}\` failed.`, ...lines].join('\n');
    throw new DefectError(
      'start_failed',
      message,
      'Mend that and run `looksee verify` again, or open the other --side.',
    );
  }
  const app = teardown.use(deployment.app);
  const address = new URL(app.url);
  const ports = new Map(await app.servers?.ports());
  proxy.leadTo(ports.get(Number(address.port)));
  // A page may call its API at a port that is written in the source. If that is taken, there is no way to lead it here.
  for (const [port, real] of ports) {
    const other =
      port === real || STORE_PORTS.includes(port) ? undefined : await openTcpProxy(onVisit, port).catch(swallow);
    if (other) teardown.use(other).leadTo(real);
  }
  const lasting = teardown.move();
  return {
    origin: `${address.protocol}//${address.hostname}:${proxy.port}`,
    isRunning: app.isRunning,
    [Symbol.asyncDispose]: () => lasting[Symbol.asyncDispose](),
  };
}
