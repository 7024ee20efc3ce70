import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { timingSafeEqual } from 'hono/utils/buffer';
import { z } from 'zod';
import { checkInput } from '../../config/check-input.ts';
import { CANCELLED, type Defect, DefectError } from '../../core/defect.ts';
import { LIMITS } from '../../core/limits.ts';
import { TICKET_FORMAT_VERSION } from '../../core/order.ts';
import { clip } from '../../core/text.ts';
import { submissionSchema, workKey } from '../../queue/team/protocol.ts';
import type { ServerStore } from '../../queue/team/server-store.ts';
import type { TeamQueue } from '../../queue/team/team-queue.ts';
import { runPage } from '../../store/dashboard-link.ts';
import { refusal } from '../guard.ts';

/** What a submission or a run's record may add to the files beside it. */
const ENVELOPE_BYTES = 50_000_000;

const withinLimit = bodyLimit({
  maxSize: LIMITS.transferBytes.value + ENVELOPE_BYTES,
  onError: (context) =>
    context.json(
      refusal('limit_exceeded', 'The upload is too large.', `The limit is ${LIMITS.transferBytes.value} bytes.`),
      413,
    ),
});

function malformed(): never {
  throw new DefectError('invalid_arguments', 'The request is malformed.', 'Send it with `looksee verify --server`.');
}

const idOf = ({ req }: Context): string => req.param('id') ?? '';

/** What clients ask. These stand behind the server's token. */
export function clientRoutes(queue: TeamQueue, token: string): Hono {
  return new Hono()
    .post('/requests', withinLimit, async (context) => {
      const form = await context.req.formData().catch(malformed);
      const [sent, bundle] = [form.get('submission'), form.get('bundle')];
      const submission = checkInput('verify', submissionSchema, await new Response(sent).json().catch(malformed));
      if (submission.trees.length > 0 !== bundle instanceof Blob) malformed();
      const bytes = bundle instanceof Blob ? new Uint8Array(await bundle.arrayBuffer()) : undefined;
      return context.json(await queue.accept(submission, bytes));
    })
    .get('/requests/:id', async (context) => {
      const { project, ...standing } = await queue.standing(idOf(context));
      return context.json({ ...standing, page: project && runPage(token, project, idOf(context)) });
    })
    .get('/requests/:id/run', async (context) => context.body(await queue.archive(idOf(context))))
    .post('/requests/:id/cancel', async (context) => context.json(await queue.cancel(idOf(context))))
    .post('/requests/:id/leave', async (context) => {
      const request = queue.request(idOf(context));
      return context.json(request !== undefined && !request.isJoined && (await request.end(CANCELLED)));
    });
}

const short = (most: number) => z.string().transform((text) => clip(text, most));
const claimSchema = z.object({
  worker: short(80),
  format: z.literal(TICKET_FORMAT_VERSION, "is not this server's: use the same release of Looksee on both"),
});
const newsSchema = z.object({ claim: z.number(), stage: short(200).optional() });
const refusalSchema = newsSchema.extend({
  defect: z.object({ code: short(40), message: short(2000), hint: short(1000) }),
});

/** What workers ask, each with the key of the one request that Redis gave it. */
export function workerRoutes(queue: TeamQueue, serverStore: ServerStore, token: string): Hono {
  const said = async <Schema extends z.ZodType>({ req }: Context, schema: Schema) =>
    checkInput('worker', schema, await req.json().catch(malformed));
  const heldBy = (context: Context, claim: number) => {
    const request = queue.request(idOf(context));
    return request?.hear(claim, request.stage) ? request : undefined;
  };
  return new Hono()
    .use('/:id/*', async (context, next) => {
      if (await timingSafeEqual(context.req.header('authorization') ?? '', `Bearer ${workKey(token, idOf(context))}`))
        return next();
      return context.json(refusal('unauthorized', 'The key is missing or wrong.', 'Only a worker asks this.'), 401);
    })
    .use(withinLimit)
    .post('/:id/claim', async (context) => {
      const { worker } = await said(context, claimSchema);
      const request = queue.request(idOf(context));
      return context.json({ ticket: (await request?.giveTo(worker)) ? request?.ticket : undefined });
    })
    .get('/:id/bundle', async (context) => {
      const bundle = queue.request(idOf(context)) && (await serverStore.bundle(idOf(context)));
      return bundle ? context.body(bundle) : context.notFound();
    })
    .post('/:id/beat', async (context) => {
      const { claim, stage } = await said(context, newsSchema);
      return context.json(queue.request(idOf(context))?.hear(claim, stage) ?? false);
    })
    .post('/:id/release', async (context) => {
      await heldBy(context, (await said(context, newsSchema)).claim)?.takeBack();
      return context.json(true);
    })
    .post('/:id/refusal', async (context) => {
      const { claim, defect } = await said(context, refusalSchema);
      return context.json((await heldBy(context, claim)?.end(defect as Defect)) ?? false);
    })
    .put('/:id/run', async (context) => {
      const archive = new Uint8Array(await context.req.arrayBuffer());
      return context.json((await queue.request(idOf(context))?.end(archive)) ?? false);
    });
}
