import type net from 'node:net';
import type { SMTPServer } from 'smtp-server';
import type { MailReader } from '../../core/mail.ts';
import { swallow } from '../../host/debug-log.ts';
import { type LoopbackServer, serveLoopback } from '../../host/tcp-proxy.ts';

const MOST_MAILS = 50;
const LARGEST_MAIL = 5_000_000;

export interface Mailbox extends LoopbackServer {
  read: MailReader;
}

/** An SMTP server that takes any mail from any account, and passes none on. */
export async function openMailbox(): Promise<Mailbox> {
  const mails: { at: number; text: string }[] = [];
  let speaker: Promise<SMTPServer> | undefined;
  const makeSpeaker = async () => {
    const [{ SMTPServer }, { default: parser }] = await Promise.all([import('smtp-server'), import('postal-mime')]);
    return new SMTPServer({
      disabledCommands: ['STARTTLS'],
      disableReverseLookup: true,
      authOptional: true,
      allowInsecureAuth: true,
      size: LARGEST_MAIL,
      onAuth: (_login, _session, done) => done(null, { user: 'app' }),
      async onData(stream, _session, done) {
        const chunks = await stream
          .filter(() => !stream.sizeExceeded)
          .toArray()
          .catch(() => []);
        const { text = '', html = '' } = (await parser.parse(Buffer.concat(chunks)).catch(swallow)) ?? {};
        if (mails.push({ at: Date.now(), text: `${text}\n${html}` }) > MOST_MAILS) mails.shift();
        done();
      },
    }).on('error', swallow);
  };
  // Most apps send no mail, so the libraries load at the first connection.
  const server = await serveLoopback(async (socket: net.Socket) => {
    speaker ??= makeSpeaker();
    (await speaker).server.emit('connection', socket);
  });
  return { ...server, read: (since) => mails.filter(({ at }) => at >= since).map(({ text }) => text) };
}
