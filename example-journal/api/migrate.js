import { database } from './database.js';

database.exec(`
  create table gardeners (email text primary key, password_hash text not null);
  create table entries (id integer primary key, gardener text not null references gardeners, text text not null);
`);
