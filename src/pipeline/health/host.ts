import type { Runbook } from '../../core/runbook.ts';
import type { Services } from '../services.ts';
import { probeBrowser } from './browser.ts';
import type { HealthCheck } from './health-check.ts';
import { probeScreen } from './screen.ts';

/** Tries what this machine must be able to do for these run-books. */
export async function probeHost(services: Services, runbooks: (Runbook | undefined)[]): Promise<HealthCheck[]> {
  const hasNative = runbooks.some((runbook) => runbook?.modality === 'native');
  const [browser, screen] = await Promise.all([probeBrowser(services), probeScreen(services, hasNative)]);
  return [
    { id: 'browser', name: 'Playwright browser control', ...browser },
    { id: 'screen', name: 'Screen recording', ...screen },
    {
      id: 'accessibility',
      name: 'Computer control (accessibility)',
      state: 'not_applicable',
      detail: 'Looksee only observes native windows, so it needs no control of them.',
    },
  ];
}
