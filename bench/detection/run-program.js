import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const runProgram = (program, args, options) =>
  promisify(execFile)(program, args, { maxBuffer: Infinity, ...options });
