import { maildev } from './maildev.js';
import { preact, react } from './starters.js';
import { todomvc } from './todomvc.js';

/**
 * `spec` is the package, `copy` maps its folders to the project's, and `sources` matches the files that rules may
 * change. An app with no `runbook` has one derived.
 */
export const APPS = { todomvc, maildev, react, preact };
