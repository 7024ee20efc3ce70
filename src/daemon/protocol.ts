import type { Socket } from 'node:net';
import type { Environment, RunEvent } from '../core/context.ts';
import type { Defect } from '../core/defect.ts';
import type { QueuedRequest } from '../core/order.ts';
import type { UniverseSpec } from '../core/universe.ts';
import type { Receipt } from '../queue/queue.ts';

export interface CommandRequest {
  type: 'command';
  args: string[];
  cwd: string;
  env: Environment;
  isTTY: { stdout: boolean; stderr: boolean };
}

export interface UniverseRequest {
  type: 'open_universe';
  cwd: string;
  env: Environment;
  spec: UniverseSpec;
}

/** `submit`: a request that goes on when its client has gone. */
export type QueueRequest = { cwd: string; env: Environment } & (
  | { type: 'submit'; order: QueuedRequest }
  | { type: 'resume' }
);

/** `retire` lets running work finish; `stop` cancels it. */
export type ClientMessage =
  | CommandRequest
  | UniverseRequest
  | QueueRequest
  | { type: 'proof_turn'; env: Environment }
  | { type: 'list_universes'; cwd: string }
  | { type: 'stop_universes'; cwd: string; idPrefix: string }
  | { type: 'cancel' | 'status' | 'retire' | 'stop' };

export interface DaemonStatus {
  pid: number;
  version: string;
  socket: string;
  uptime_ms: number;
  served: number;
  active: number;
  memory_bytes: number;
}

export type DaemonMessage =
  | { type: 'accepted' | 'input' }
  | { type: 'stdout' | 'stderr'; text: string }
  | { type: 'exit'; code: number }
  | { type: 'event'; event: RunEvent }
  | { type: 'universe'; origin: string; reused: boolean }
  | { type: 'taken'; receipt: Receipt }
  | { type: 'universes'; universes: { id: string; origin: string }[] }
  | { type: 'stopped'; count: number }
  | { type: 'defect'; defect: Defect }
  | { type: 'status'; status: DaemonStatus };

export function send(socket: Socket, message: ClientMessage | DaemonMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Messages are lines of JSON. Anything else ends the connection. */
export function receive<Message>(socket: Socket, handle: (message: Message) => void): void {
  let partial = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    try {
      for (const line of lines) handle(JSON.parse(line));
    } catch {
      socket.destroy();
    }
  });
}
