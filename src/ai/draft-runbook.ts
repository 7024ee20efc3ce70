import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Runbook } from '../core/runbook.ts';
import { clip, oneLine } from '../core/text.ts';
import { readText } from '../host/files.ts';
import type { Model } from './model.ts';
import { UNTRUSTED_RULE, untrusted } from './prompt.ts';

/** The files that say how a project is run. No others are read, so that no `.env` or key file is sent. */
const TELLING =
  /^(?:README(?:\.\w+)?|Makefile|Procfile|Dockerfile|justfile|package\.json|deno\.json|composer\.json|Gemfile|config\.ru|go\.mod|Cargo\.toml|pyproject\.toml|requirements\.txt|mix\.exs|pom\.xml)$/i;
const SYSTEM = `From a project's files, give the shell commands that install its dependencies, build it, and serve its web app in the foreground on 127.0.0.1 and the port \${PORT}.
Use no sudo, and install nothing outside the project. Leave a command empty if it is not needed; leave "serve" empty if the project serves no web app.
${UNTRUSTED_RULE}`;

const schema = z.object({ reason: z.string(), install: z.string(), build: z.array(z.string()), serve: z.string() });

/** A model's guess at a run-book. A person must approve it before any of it runs, and only a proof makes it count. */
export async function draftRunbook(
  model: Model,
  folder: string,
  redact: (text: string) => string,
): Promise<{ runbook: Runbook; reason: string } | undefined> {
  const entries = (await fs.readdir(folder, { withFileTypes: true })).filter(({ name }) => name !== '.git');
  const telling = entries.filter((entry) => entry.isFile() && TELLING.test(entry.name));
  const texts = telling.map(async ({ name }) => [
    name,
    clip(redact((await readText(path.join(folder, name))) ?? ''), 6000),
  ]);
  const names = entries.slice(0, 200).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  const parts = [untrusted('the files', names), untrusted('their text', Object.fromEntries(await Promise.all(texts)))];
  const answer = await model.ask({ system: SYSTEM, parts, schema });
  // What the person is shown must be all that would run.
  const [install, cmd, build] = [
    oneLine(answer.install),
    oneLine(answer.serve),
    answer.build.map(oneLine).filter(Boolean),
  ];
  if (!cmd) return undefined;
  const runbook = { ...(install && { install }), ...(build.length > 0 && { build }), serve: { cmd } };
  return { runbook, reason: `Drafted by ${model.endpoint.model}: ${clip(oneLine(answer.reason), 200)}` };
}
