import type { AppFolder } from './app-folder.ts';
import { captures } from './folder.ts';

/** How JavaScript, Python, PHP, Ruby, Go and Prisma read a variable; the name follows. */
export const READS_VARIABLE =
  /(?:\benv(?:\.\w+)?[([]|\benv\.|\b(?:environ|ENV|_ENV|_SERVER)(?:\[|\.(?:get|fetch)\()|\b(?:[gG]et[eE]nv|LookupEnv|config)\(|\bconfig\w*\.get\w*(?:<\w+>)?\()\s*["'`]?/;
const NAMED = new RegExp(`${READS_VARIABLE.source}([A-Z][A-Z\\d_]*)\\b`, 'g');
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*process\.env\b/g;
/** The fields of a schema for the environment, as zod, envalid and Pydantic have them. */
const FIELD = /^\s+([A-Za-z][\w]*)\s*:\s*(?:z\.|str\b|url\(|port\(|num\(|int\b|Joi\.|\w+Dsn\b)/gm;

/** What these packages read, with no word of it in the app. */
const READ_BY_PACKAGE: Record<string, string[]> = {
  'next-auth': ['AUTH_SECRET', 'NEXTAUTH_SECRET'],
  '@auth/sveltekit': ['AUTH_SECRET'],
  'better-auth': ['BETTER_AUTH_SECRET'],
};

/** The names of the environment variables that the app reads. */
export async function variablesRead(app: AppFolder): Promise<string[]> {
  const names = (await app.sources()).flatMap(({ text }) => [
    ...captures(text, NAMED),
    ...captures(text, DESTRUCTURED).flatMap((list) => list.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []),
    ...(/\bprocess\.env\b/.test(text) ? captures(text, FIELD).filter((name) => name === name.toUpperCase()) : []),
    ...(/\bBaseSettings\b/.test(text) ? captures(text, FIELD).map((name) => name.toUpperCase()) : []),
  ]);
  const implied = Object.entries(READ_BY_PACKAGE).flatMap(([name, read]) => (app.uses(name) ? read : []));
  return [...new Set([...names, ...implied])];
}
