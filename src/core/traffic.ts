import type { Capture } from './capture.ts';
import type { PageControls } from './control.ts';
import type { Span } from './coverage.ts';

export interface HttpAnswer {
  status: number;
  headers: Record<string, string>;
  /** Of the body. A redirect has none. */
  digest?: string;
  /** From the sending of the request to the answer's last byte. */
  durationMs: number;
}

/** A request that a flow's page sent to the app, in full, with the answer that it got. */
export interface RecordedRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** In base64. */
  body?: string;
  resourceType: string;
  /** Epoch milliseconds. */
  at: number;
  answer: HttpAnswer;
  /** For a script: its functions that never ran. */
  idle?: Span[];
}

/** All that a chain of flows asked of the base. A head that answers the same would show the same. */
export interface Traffic {
  origin: string;
  requests: RecordedRequest[];
  /** The addresses of the scripts, styles and pictures that it took from other sites. */
  foreign: string[];
  /** What each flow ended on, by its label. */
  pages: Record<string, PageControls>;
}

/** The last capture of a chain on the base has its traffic. A run does not store that. */
export type CaptureWithTraffic = Capture & { traffic?: Traffic };

/** Only an answer in text is kept beside its digest. */
export const isTextAnswer = ({ headers }: HttpAnswer): boolean =>
  /^text\/|javascript|json/.test(headers['content-type'] ?? '');

/** Where that text is, from the run's folder. */
export const answerFile = (digest: string): string => `answers/${digest}`;

export const answerFilesOf = ({ requests }: Traffic): string[] =>
  requests.flatMap(({ answer }) => (answer.digest && isTextAnswer(answer) ? answerFile(answer.digest) : []));
