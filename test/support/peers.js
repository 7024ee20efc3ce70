import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

export const resolvePeer = createRequire(new URL('../peers/', import.meta.url)).resolve;

/** Imports one of the other programs that the tests talk to. They have a package of their own, in test/peers. */
export const importPeer = (specifier) => import(pathToFileURL(resolvePeer(specifier)).href);
