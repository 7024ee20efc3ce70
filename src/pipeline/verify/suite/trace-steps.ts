import fs from 'node:fs/promises';
import type { Step } from '../../../core/steps.ts';

interface TraceEvent {
  type: string;
  class?: string;
  method?: string;
  startTime?: number;
  params?: Record<string, unknown> & { options?: { valueOrLabel?: string; value?: string; label?: string }[] };
  options?: { storageState?: unknown };
}

const PLAIN_ACTIONS: Record<string, string> = {
  dblclick: 'double_click',
  hover: 'hover',
  check: 'check',
  uncheck: 'uncheck',
  tap: 'click',
};
const MOST_STEPS = 60;

function stepOf({ method = '', params = {} }: TraceEvent): object | undefined {
  const { selector, url, value, text, key, button, options: [option] = [], source, target } = params;
  if (method === 'goto')
    return { action: 'navigate', url: String(url).replace(/^https?:\/\/(?:localhost|127\.0\.0\.1)[^/]*\/?/, '/') };
  if (method === 'click') return { action: button === 'right' ? 'right_click' : 'click', selector, dialog: 'accept' };
  if (method === 'fill' || method === 'type') return { action: 'type', selector, value: value ?? text };
  if (method === 'press' || method === 'keyboardPress') return { action: 'press', selector, key };
  if (method === 'selectOption')
    return { action: 'select_option', selector, value: option?.valueOrLabel ?? option?.value ?? option?.label ?? '' };
  if (method === 'dragAndDrop') return { action: 'drag', selector: source, to: target };
  return PLAIN_ACTIONS[method] ? { action: PLAIN_ACTIONS[method], selector } : undefined;
}

/** What a test did in its pages, as the steps of a flow. Undefined if a flow could not begin or spell that. */
export async function stepsInTrace(file: string): Promise<{ steps: Step[]; usesLogin: boolean } | undefined> {
  const { unzipSync, strFromU8 } = await import('fflate');
  const logs = unzipSync(await fs.readFile(file), { filter: ({ name }) => name.endsWith('.trace') });
  const events = Object.values(logs)
    .flatMap((bytes) => strFromU8(bytes).split('\n').filter(Boolean))
    .map((line): TraceEvent => JSON.parse(line));
  const steps = events
    .filter((event) => event.type === 'before' && /^(?:Frame|Page)$/.test(event.class ?? ''))
    .sort((one, other) => (one.startTime ?? 0) - (other.startTime ?? 0))
    .flatMap((event) => (stepOf(event) as Step | undefined) ?? []);
  if (steps[0]?.action !== 'navigate' || JSON.stringify(steps).includes('${')) return undefined;
  return { steps: steps.slice(0, MOST_STEPS), usesLogin: events.some(({ options }) => options?.storageState) };
}
