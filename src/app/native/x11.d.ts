/** The part of the `x11` package that is used here; it has no types of its own. */
declare module 'x11' {
  /** An error counts as handled only if the callback returns true. */
  export type Reply<Value> = (error: Error | null, value: Value) => boolean;

  export type Property = { type: number; data: Buffer };

  export interface Client {
    on(event: 'error' | 'end', listener: (error?: Error) => void): Client;
    terminate(): void;
    InternAtom(onlyIfExists: boolean, name: string, reply: Reply<number>): void;
    QueryTree(window: number, reply: Reply<{ children: number[] }>): void;
    GetWindowAttributes(window: number, reply: Reply<{ mapState: number; klass: number }>): void;
    GetGeometry(window: number, reply: Reply<{ width: number; height: number }>): void;
    GetProperty(
      remove: 0,
      window: number,
      name: number,
      type: 0,
      offset: 0,
      length: number,
      reply: Reply<Property>,
    ): void;
    GetImage(
      format: 2,
      window: number,
      x: 0,
      y: 0,
      width: number,
      height: number,
      planes: number,
      reply: Reply<{ data: Buffer }>,
    ): void;
  }

  export interface Display {
    client: Client;
    screen: { root: number }[];
  }

  export interface Options {
    display: string;
    auth?: { name: string; data: string };
    shm: false;
  }

  export function createClient(options: Options, ready: (error: Error | null, display: Display) => void): Client;
}
