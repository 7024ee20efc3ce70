import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { describeEvent, type RunEvent } from '../core/context.ts';
import { swallow } from '../host/debug-log.ts';
import { VERSION } from '../host/installation.ts';
import type { Operation } from '../operations/operation.ts';
import type { Services } from '../pipeline/services.ts';
import { callTool } from './call-tool.ts';
import { queueForTools } from './queue.ts';
import { INSTRUCTIONS, inputSchemaOf, loadTools } from './tools.ts';

/** Some clients restart their time limit at each notification, so a long silent build still gets one. */
const HEARTBEAT_MS = 5000;

function buildServer(tools: Operation[], services: Services): Server {
  const server = new Server(
    { name: 'looksee', version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: tools.map((tool) => ({ name: tool.name, description: tool.description, inputSchema: inputSchemaOf(tool) })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    let [progress, message] = [0, 'working'];
    const notify = () => {
      if (progressToken === undefined) return;
      // The client may have gone, and the call goes on.
      mcpReq
        .notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } })
        .catch(swallow);
    };
    const emit = (event: RunEvent) => {
      const text = describeEvent(event);
      if (!text) return;
      message = text;
      notify();
    };
    const heartbeat = setInterval(notify, HEARTBEAT_MS);
    const signal = AbortSignal.any([services.signal, mcpReq.signal]);
    return callTool(tools, params.name, params.arguments ?? {}, { ...services, signal, emit }).finally(() =>
      clearInterval(heartbeat),
    );
  });
  return server;
}

/** Serves the tools on stdio until the client hangs up. */
export async function serveMcp(services: Services, config?: string): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([services.signal, over.signal]);
  services.browsers.keepWarm = true;
  const tools = await loadTools(queueForTools({ ...services, signal }), config);
  const handle = serveStdio(() => buildServer(tools, { ...services, signal }));
  await new Promise((ended) => {
    process.stdin.on('end', ended).on('close', ended);
    services.signal.addEventListener('abort', ended);
    if (services.signal.aborted) ended(undefined);
  });
  over.abort();
  await handle.close();
}
