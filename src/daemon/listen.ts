import { once } from 'node:events';
import fs from 'node:fs/promises';
import type net from 'node:net';
import path from 'node:path';
import { lockFile } from '../store/lock.ts';
import { socketsIn } from './address.ts';
import { connect } from './connect.ts';
import { order } from './control.ts';

/** Takes the socket, in place of a stale one; resolves to false if a live daemon has it. */
export async function claimSocket(server: net.Server, file: string): Promise<boolean> {
  // Without the lock, of two daemons that both found the socket stale, one would remove the other's.
  await using _lock = await lockFile(file, 200, 25, { realpath: false, stale: 2000 });
  const rival = await connect(file);
  rival?.destroy();
  if (rival) return false;
  await fs.rm(file, { force: true });
  await once(server.listen(file), 'listening');
  await fs.chmod(file, 0o600);
  return true;
}

/** Tells the daemons of this installation's earlier builds to leave, and removes the sockets of dead ones. */
export async function retirePredecessors(file: string): Promise<void> {
  const installation = file.slice(0, file.lastIndexOf('-') + 1);
  const others = socketsIn(path.dirname(file)).filter((other) => other !== file && other.startsWith(installation));
  await Promise.all(others.map(async (other) => (await order(other, 'retire')) ?? fs.rm(other, { force: true })));
}
