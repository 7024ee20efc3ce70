import dotenv from 'dotenv';
import { readText } from './files.ts';

/** The variables of a `.env` file; none if there is no such file. */
export async function readEnvFile(file: string): Promise<Record<string, string>> {
  return dotenv.parse((await readText(file)) ?? '');
}
