import type { Part, Way } from './way.ts';

/** One process of an app, and the ways to run it, best first. */
export interface Member extends Part {
  name: string;
  ways: Way[];
  /** It opens no port. */
  worker?: boolean;
}

/** The processes that make up an app. The browser visits the main one. */
export interface Lineup {
  /** Where it is from, if not from the table of stacks. */
  origin?: 'declared' | 'hosted';
  main: Member;
  services: Member[];
  remarks: string[];
}
