import type { ServedApp } from '../core/change.ts';
import type { Plan } from '../core/plan.ts';
import { escapeRegExp } from '../core/text.ts';

/** The plan for the same app at another address. Flows that spell the old address out are pointed at the new one. */
export function retarget(plan: Plan, { url: address, route }: Pick<ServedApp, 'url' | 'route'>): Plan {
  const [from, to] = [new URL(plan.baseUrl), new URL(address)];
  // An address with no path of its own takes the configured one.
  const baseUrl =
    to.pathname === '/' && !to.search ? new URL(from.pathname + from.search + from.hash, to).href : to.href;
  const loopback = ['localhost', '127.0.0.1', '[::1]'];
  const names = loopback.includes(from.hostname) && from.port ? loopback : [from.hostname];
  const hosts = names.map((name) => escapeRegExp(from.port ? `${name}:${from.port}` : name)).join('|');
  // Without a port, a bare host name is more likely text than an address.
  const written = new RegExp(`(https?://)${from.port ? '?' : ''}(?:${hosts})(?![\\w.:-])`, 'g');
  const chains = JSON.parse(JSON.stringify(plan.chains), (key, value) =>
    (key === 'url' || key === 'value') && typeof value === 'string'
      ? value.replace(written, (_, scheme) => (scheme ? to.origin : to.host))
      : value,
  );
  // A server that Looksee has started has made its own certificate.
  const ignoreHTTPSErrors = route && to.protocol === 'https:' ? true : plan.settings.ignoreHTTPSErrors;
  return { ...plan, baseUrl, chains, settings: { ...plan.settings, route, ignoreHTTPSErrors } };
}
