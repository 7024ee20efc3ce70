import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { runProgram } from '../../host/programs.ts';
import { makeScratch } from '../../host/scratch.ts';
import type { NativeDisplay } from './screen.ts';

/** The windows that are on screen, without the desktop's. */
const LIST_WINDOWS = `ObjC.import('CoreGraphics');
JSON.stringify(ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(1 | 16, 0))))`;

interface MacWindow {
  kCGWindowNumber: number;
  kCGWindowOwnerPID: number;
  kCGWindowLayer: number;
  kCGWindowName?: string;
  kCGWindowBounds: { Width: number; Height: number };
}

/** The Mac's own screen. This has not been tried on one. */
export function macScreen({ env, signal }: Context): NativeDisplay {
  const run = (program: string, ...args: string[]) =>
    runProgram(program, args, { env, signal }).catch((error) => {
      signal.throwIfAborted();
      const hint = 'Allow Screen Recording for your terminal, in System Settings under Privacy & Security.';
      throw new DefectError('start_failed', `${program} failed: ${error.stderr || error.message}`, hint);
    });
  return {
    env: {},
    async windowsOf(pids) {
      const listed: MacWindow[] = JSON.parse((await run('osascript', '-l', 'JavaScript', '-e', LIST_WINDOWS)).stdout);
      return listed
        .filter((one) => one.kCGWindowLayer === 0 && pids.includes(one.kCGWindowOwnerPID))
        .map(({ kCGWindowNumber: id, kCGWindowName: title = '', kCGWindowBounds: { Width, Height } }) => ({
          id,
          title,
          width: Width,
          height: Height,
        }));
    },
    async picture({ id }) {
      await using scratch = await makeScratch();
      const file = path.join(scratch.folder, 'window.png');
      await run('screencapture', '-x', '-o', '-l', String(id), file);
      return await fs.readFile(file);
    },
    async [Symbol.asyncDispose]() {},
  };
}
