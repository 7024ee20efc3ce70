import fs from 'node:fs';
import { Readable } from 'node:stream';
import type { Context } from 'hono';
import type { RunFile } from './dashboard/run-files.ts';

/** Whatever an artifact holds, it runs nothing and loads nothing. */
export function sendFile(context: Context, { file, mediaType, bytes }: RunFile): Response {
  const headers = {
    'Content-Type': mediaType,
    'Content-Length': String(bytes),
    'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    'Cache-Control': 'private, max-age=3600',
  };
  if (context.req.method === 'HEAD') return context.body(null, 200, headers);
  return context.body(Readable.toWeb(fs.createReadStream(file)) as ReadableStream, 200, headers);
}
