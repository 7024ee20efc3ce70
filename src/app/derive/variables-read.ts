import type { AppFolder } from './app-folder.ts';
import { captures } from './folder.ts';

/** How JavaScript, Python, PHP, Ruby, Go and Prisma read a variable; the name follows. */
export const READS_VARIABLE =
  /(?:\benv(?:\.\w+)?[([]|\benv\.|\b(?:environ|ENV|_ENV|_SERVER)(?:\[|\.(?:get|fetch)\()|\b(?:[gG]et[eE]nv|LookupEnv|config)\(|\bconfig\w*\.get\w*(?:<\w+>)?\()\s*["'`]?/;
const NAMED = new RegExp(`${READS_VARIABLE.source}([A-Z][A-Z\\d_]*)\\b`, 'g');
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*process\.env\b/g;
/** The fields of a schema for the environment, as zod, envalid and Pydantic have them. */
const FIELD = /^\s+([A-Za-z][\w]*)\s*:\s*(?:z\.|str\b|url\(|port\(|num\(|int\b|Joi\.|\w+Dsn\b)/gm;

/** The names of the environment variables that the app's own code reads. */
export async function variablesRead(app: AppFolder): Promise<string[]> {
  const names = (await app.sources()).flatMap(({ text }) => [
    ...captures(text, NAMED),
    ...captures(text, DESTRUCTURED).flatMap((list) => list.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []),
    ...(/\bprocess\.env\b/.test(text) ? captures(text, FIELD).filter((name) => name === name.toUpperCase()) : []),
    ...(/\bBaseSettings\b/.test(text) ? captures(text, FIELD).map((name) => name.toUpperCase()) : []),
  ]);
  return [...new Set(names)];
}
