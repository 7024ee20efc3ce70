export const PROBE_STATES = {
  healthy: 'Healthy',
  pending_action: 'Pending action',
  unhealthy: 'Unhealthy',
  unknown: 'Unknown',
  not_applicable: 'N/A',
} as const;

export interface HealthReading {
  state: keyof typeof PROBE_STATES;
  detail: string;
  /** What Looksee can do about it. */
  fix?: 'install' | 'open_settings';
  /** A command that repairs it, where that is left to the user. */
  command?: string;
}

export interface HealthCheck extends HealthReading {
  id: 'browser' | 'screen' | 'accessibility';
  name: string;
}

export const PROBE_TIMEOUT_MS = 30_000;
