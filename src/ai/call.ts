// The only file that knows the AI SDK. It is loaded with the first call, so a strict run never pays for it.
import { APICallError, generateText, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from 'ai';
import { z } from 'zod';
import type { ModelEndpoint } from '../core/endpoint.ts';
import type { PromptPart } from './prompt.ts';

// Its warnings would go to stdout, into the middle of our JSON.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

const MOST_OUTPUT_TOKENS = 8000;

export interface ModelCall<Answer> {
  system: string;
  parts: PromptPart[];
  schema: z.ZodType<Answer>;
}

export type ModelReply<Answer> = { tokens?: { inputTokens?: number; outputTokens?: number } } & (
  | { answer: Answer }
  | {
      fault: string;
      /** `again`: another try may work. `never`: no other call will. `once`: this answer alone was useless. */
      policy: 'again' | 'never' | 'once';
      retryAfterMs?: number;
    }
);

async function languageModel({
  protocol,
  model,
  key: apiKey = '',
  baseUrl: baseURL,
}: ModelEndpoint): Promise<LanguageModel> {
  switch (protocol) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic({ apiKey, baseURL })(model);
    case 'gemini':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI({ apiKey, baseURL })(model);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI({ apiKey, baseURL }).chat(model);
    case 'compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ name: 'compatible', apiKey, baseURL, supportsStructuredOutputs: true })(model);
    }
  }
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const { 'retry-after': after = '', 'retry-after-ms': exact = '' } = headers;
  const waits = [
    Number.parseFloat(exact),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  return waits.map((wait) => Math.max(0, wait)).find(Number.isFinite);
}

function unusable(finishReason: string | undefined): string {
  if (finishReason === 'content-filter') return 'The model refused to answer.';
  return finishReason === 'length' ? "The model's answer was cut off." : "The model's answer was malformed.";
}

function faultOf(error: unknown): ModelReply<never> {
  if (NoObjectGeneratedError.isInstance(error))
    return { fault: unusable(error.finishReason), policy: 'once', tokens: error.usage };
  if (!APICallError.isInstance(error)) return { fault: `The call failed: ${(error as Error).message}`, policy: 'once' };
  const { statusCode: status, message, responseHeaders } = error;
  if (status === undefined) return { fault: `The model could not be reached: ${message}`, policy: 'again' };
  if (status < 400) return { fault: unusable(undefined), policy: 'once' };
  const isPassing = status === 408 || status === 429 || status >= 500;
  const policy = isPassing ? 'again' : [401, 402, 403, 404].includes(status) ? 'never' : 'once';
  return { fault: `The provider answered ${status}: ${message}`, policy, retryAfterMs: retryAfterMs(responseHeaders) };
}

/** One request, with no retry. */
export async function callOnce<Answer>(
  endpoint: ModelEndpoint,
  { system, parts, schema }: ModelCall<Answer>,
  signal: AbortSignal,
): Promise<ModelReply<Answer>> {
  const { $schema, ...shape } = z.toJSONSchema(schema);
  const content = parts.map((part) =>
    typeof part === 'string'
      ? { type: 'text' as const, text: part }
      : { type: 'image' as const, image: part.png, mediaType: 'image/png' },
  );
  try {
    const result = await generateText({
      model: await languageModel(endpoint),
      system,
      messages: [{ role: 'user', content }],
      output: Output.object({ schema: jsonSchema(shape as Parameters<typeof jsonSchema>[0]) }),
      maxOutputTokens: MOST_OUTPUT_TOKENS,
      maxRetries: 0,
      abortSignal: signal,
    });
    const { finishReason, usage: tokens } = result;
    const parsed = finishReason === 'stop' ? schema.safeParse(result.output) : undefined;
    return parsed?.success
      ? { answer: parsed.data, tokens }
      : { fault: unusable(finishReason), policy: 'once', tokens };
  } catch (error) {
    return faultOf(error);
  }
}
