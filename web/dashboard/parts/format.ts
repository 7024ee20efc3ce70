import { DEFAULTS } from '../../../src/core/limits.ts';

export const number = (value: number): string => value.toLocaleString('en');

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function moment(iso: string): string {
  const date = new Date(iso);
  return Number.isNaN(date.getTime()) ? '' : date.toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium' });
}

export function ago(iso: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (Number.isNaN(minutes)) return '';
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 1440
    ? `${Math.floor(minutes / 60)} h ago`
    : new Date(iso).toLocaleDateString('en', { dateStyle: 'medium' });
}

export const cellName = (flow: string, viewport?: string): string =>
  viewport && viewport !== DEFAULTS.viewport.name ? `${flow} @${viewport}` : flow;

/** `not_testable` reads "Not testable". */
export const words = (code: string): string => code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
