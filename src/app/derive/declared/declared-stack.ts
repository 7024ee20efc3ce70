import type { Stack } from '../stack.ts';
import { declarationsOf } from './declarations.ts';

/** An app of no known stack, which says itself how it is started. Its declaration is its only way. */
export const declaredOnly: Stack = {
  name: 'Web',
  language: 'other',
  role: 'server',
  async recognises(app) {
    const declarations = await declarationsOf(app, { withMakefile: true });
    const servers = declarations.flatMap(({ processes }) => processes.filter(({ role }) => role === 'server'));
    // One that only starts the apps of other folders is theirs.
    return servers.some(({ programs }) => programs.at(-1)?.folder === app.folder);
  },
  methods: async () => [],
};
