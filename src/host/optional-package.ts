import { DefectError } from '../core/defect.ts';
import type { DefectCode } from '../core/defect-codes.ts';

const FEATURES = {
  server: { name: 'Server mode', packages: 'bullmq@6 ioredis@6', code: 'queue_unavailable' },
  native: { name: 'A native window', packages: 'x11@4', code: 'start_failed' },
} satisfies Record<string, { name: string; packages: string; code: DefectCode }>;

/** Awaits the import of a package that only one feature needs, and that is not installed with Looksee. */
export function optionalPackage<Module>(feature: keyof typeof FEATURES, loading: Promise<Module>): Promise<Module> {
  return loading.catch((cause) => {
    if (cause.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const { name, packages, code } = FEATURES[feature];
    const hint = `Run \`npm install ${packages}\` where you installed Looksee, with --global if you installed it so.`;
    throw new DefectError(code, `${name} needs a package that is not installed.`, hint, 'env');
  });
}
