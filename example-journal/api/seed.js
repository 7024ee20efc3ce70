import { database, hashOf } from './database.js';

const email = 'demo@example.com';
database.run('insert into gardeners values (?, ?)', [email, hashOf(email, 'fern-and-moss')]);
database.run('insert into entries (gardener, text) values (?, ?)', [email, 'Sowed the tomatoes']);
