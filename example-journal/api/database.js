import { scryptSync } from 'node:crypto';
import sqlite from 'node-sqlite3-wasm';

export const database = new sqlite.Database(process.env.DATABASE_FILE);

export const hashOf = (email, password) => scryptSync(password, email, 32).toString('hex');
