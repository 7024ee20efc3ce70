import type { StackFolder, StartMethod } from './stack.ts';

/** One process of an app, and the ways to run it, best first. */
export interface ProcessChoices extends StackFolder {
  name: string;
  methods: StartMethod[];
  /** It opens no port. */
  worker?: boolean;
}

/** The processes that make up an app. The browser visits the main one. */
export interface ProcessSet {
  /** Where it is from, if not from the table of stacks. */
  origin?: 'declared' | 'hosted';
  main: ProcessChoices;
  services: ProcessChoices[];
  remarks: string[];
}
