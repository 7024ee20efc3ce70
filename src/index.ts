export type { Config } from './core/config.ts';
