import sharp from 'sharp';
import type { Client, Display, Options, Property, Reply } from 'x11';
import { DefectError } from '../../core/defect.ts';
import { swallow } from '../../host/debug-log.ts';
import { optionalPackage } from '../../host/optional-package.ts';
import type { AppWindow, NativeDisplay } from './screen.ts';

const VIEWABLE = 2;
const DRAWN = 1;
const ALL_PLANES = 0xffffffff;
/** A window manager wraps an app's window in frames of its own. */
const FRAME_DEPTH = 3;
/** Toolkits map helper windows of a pixel or so. */
const SMALLEST_SIDE = 8;

/** An X display, read through the protocol itself. */
export class X11Screen implements NativeDisplay {
  readonly env: NativeDisplay['env'];
  readonly #client: Client;
  readonly #root: number;
  readonly #lost: Promise<never>;
  /** On a display that is not the app's alone, a window must name its process, or it could be anyone's. */
  readonly #isShared: boolean;

  private constructor({ client, screen }: Display, env: NativeDisplay['env'], isShared: boolean) {
    this.env = env;
    this.#client = client;
    this.#root = screen[0]?.root ?? 0;
    this.#isShared = isShared;
    const gone = new DefectError('start_failed', 'The X display has gone.', 'Run it again.');
    this.#lost = new Promise((_, reject) => client.on('error', () => reject(gone)).on('end', () => reject(gone)));
    this.#lost.catch(swallow);
  }

  static async open(options: Omit<Options, 'shm'>, env: NativeDisplay['env'], isShared: boolean): Promise<X11Screen> {
    const { createClient } = await optionalPackage('native', import('x11'));
    return new Promise((resolve, reject) => {
      createClient({ ...options, shm: false }, (error, display) => {
        if (!error) return resolve(new X11Screen(display, env, isShared));
        const message = `The X display ${options.display} cannot be opened: ${error.message}`;
        reject(new DefectError('start_failed', message, 'Install Xvfb, or correct DISPLAY.'));
      }).on('error', () => {});
    });
  }

  /** Undefined if the window has closed meanwhile. */
  #ask<Value>(request: (reply: Reply<Value>) => void): Promise<Value | undefined> {
    const answer = new Promise<Value | undefined>((resolve) =>
      request((error, value) => {
        resolve(error ? undefined : value);
        return true;
      }),
    );
    return Promise.race([answer, this.#lost]);
  }

  #atom(name: string): Promise<number | undefined> {
    return this.#ask<number>((reply) => this.#client.InternAtom(false, name, reply));
  }

  async #property(id: number, name: string): Promise<Property | undefined> {
    const atom = await this.#atom(name);
    const found = await this.#ask<Property>((reply) => this.#client.GetProperty(0, id, atom ?? 0, 0, 0, 1024, reply));
    return found?.data.length ? found : undefined;
  }

  /** X's older text types are Latin-1. */
  async #title(id: number): Promise<string> {
    const title = (await this.#property(id, '_NET_WM_NAME')) ?? (await this.#property(id, 'WM_NAME'));
    return title?.data.toString(title.type === (await this.#atom('UTF8_STRING')) ? 'utf8' : 'latin1') ?? '';
  }

  async #windowsUnder(parent: number, pids: number[], depth: number): Promise<AppWindow[]> {
    const tree = await this.#ask<{ children: number[] }>((reply) => this.#client.QueryTree(parent, reply));
    const found = (tree?.children ?? []).map(async (id): Promise<AppWindow[]> => {
      const state = await this.#ask<{ mapState: number; klass: number }>((reply) =>
        this.#client.GetWindowAttributes(id, reply),
      );
      if (state?.mapState !== VIEWABLE || state.klass !== DRAWN) return [];
      const pid = this.#isShared ? (await this.#property(id, '_NET_WM_PID'))?.data.readUInt32LE() : undefined;
      if (this.#isShared && !pids.includes(pid ?? 0))
        return depth < FRAME_DEPTH ? this.#windowsUnder(id, pids, depth + 1) : [];
      const { width = 0, height = 0 } =
        (await this.#ask<{ width: number; height: number }>((reply) => this.#client.GetGeometry(id, reply))) ?? {};
      return Math.min(width, height) < SMALLEST_SIDE ? [] : [{ id, title: await this.#title(id), width, height }];
    });
    return (await Promise.all(found)).flat();
  }

  windowsOf(pids: number[]): Promise<AppWindow[]> {
    return this.#windowsUnder(this.#root, pids, 1);
  }

  async picture({ id, width, height }: AppWindow): Promise<Buffer> {
    const image = await this.#ask<{ data: Buffer }>((reply) =>
      this.#client.GetImage(2, id, 0, 0, width, height, ALL_PLANES, reply),
    );
    if (image?.data.length !== width * height * 4) {
      const hint = 'It must stay open and lie wholly on a screen of 24 or 32 bits.';
      throw new DefectError('start_failed', `The app's window (${width}×${height}) could not be captured.`, hint);
    }
    // X gives blue, green, red and a spare byte.
    const rgb = Buffer.alloc(width * height * 3);
    for (let pixel = 0; pixel < width * height; pixel++)
      rgb.writeUIntBE(image.data.readUIntLE(pixel * 4, 3), pixel * 3, 3);
    return sharp(rgb, { raw: { width, height, channels: 3 } })
      .png()
      .toBuffer();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#client.terminate();
  }
}
