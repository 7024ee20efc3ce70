// One small product written three ways: ten pages, each with a counter and a form that saves a note.
import { APPS } from '../apps.js';

const each = (topics, make) => Object.fromEntries(topics.flatMap(make));

export const topicsOf = (count) => Array.from({ length: count }, (_, index) => `topic${index + 1}`);

/** An edit replaces this text, in a page or in a handler. */
export const EDITED = 'edition 0';

const reactPage = (topic, save) => `import { useState } from 'react';

export default function Page() {
  const [count, setCount] = useState(0);
  const [saved, setSaved] = useState('');
  async function save(event) {
    event.preventDefault();
    const note = new FormData(event.target).get('note');
    setSaved(${save});
  }
  return (
    <main>
      <h1>Notes on ${topic}</h1>
      <p>This is ${EDITED}.</p>
      <button id="more" type="button" onClick={() => setCount(count + 1)}>More</button>
      <p>Count: {count}</p>
      <form onSubmit={save}>
        <label>Note <input id="note" name="note" /></label>
        <button id="save" type="submit">Save</button>
      </form>
      {saved && <p>Saved: {saved}</p>}
    </main>
  );
}
`;

const links = (topics) => topics.map((topic) => `<a href="/${topic}">${topic}</a>`).join(' ');

const vite = (topics) => ({
  ...APPS.Vite,
  start: (port) => `npm run build && npm run preview -- --host 127.0.0.1 --port ${port}`,
  page: (topic) => `pages/${topic}.jsx`,
  files: {
    'index.html': APPS.Vite.files['index.html'],
    'vite.config.js': APPS.Vite.files['vite.config.js'],
    'main.jsx': `import { createRoot } from 'react-dom/client';
${topics.map((topic) => `import ${topic} from './pages/${topic}.jsx';`).join('\n')}

const Home = () => <nav>${links(topics)}</nav>;
const Page = { ${topics.join(', ')} }[location.pathname.slice(1)] ?? Home;
createRoot(document.getElementById('root')).render(<Page />);
`,
    ...each(topics, (topic) => [[`pages/${topic}.jsx`, reactPage(topic, 'note')]]),
  },
});

const nextHandler = `export async function POST(request) {
  const note = await request.text();
  return new Response(note, { headers: { 'x-made-by': '${EDITED}' } });
}
`;

const next = (topics) => ({
  ...APPS.Next,
  start: (port) => `npm run build && npm start -- --hostname 127.0.0.1 --port ${port}`,
  page: (topic) => `app/${topic}/page.jsx`,
  handler: (topic) => `app/api/${topic}/route.js`,
  files: {
    'app/layout.jsx': APPS.Next.files['app/layout.jsx'],
    'app/page.jsx': `export default function Home() {\n  return <nav>${links(topics)}</nav>;\n}\n`,
    ...each(topics, (topic) => {
      const save = `await (await fetch('/api/${topic}', { method: 'POST', body: note })).text()`;
      return [
        [`app/${topic}/page.jsx`, `'use client';\n${reactPage(topic, save)}`],
        [`app/api/${topic}/route.js`, nextHandler],
      ];
    }),
  },
});

const htmlPage = (topic) => `<!doctype html>
<html lang="en">
<title>${topic}</title>
<main>
  <h1>Notes on ${topic}</h1>
  <p>This is ${EDITED}.</p>
  <button id="more" type="button">More</button>
  <p id="count">Count: 0</p>
  <form><label>Note <input id="note" name="note"></label> <button id="save" type="submit">Save</button></form>
  <p id="saved"></p>
</main>
<script src="/page.js"></script>
`;

const PAGE_SCRIPT = `let count = 0;
document.querySelector('#more').addEventListener('click', () => {
  document.querySelector('#count').textContent = 'Count: ' + ++count;
});
document.querySelector('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  const answer = await fetch('/api' + location.pathname, { method: 'POST', body: event.target.note.value });
  document.querySelector('#saved').textContent = 'Saved: ' + (await answer.text());
});
`;

const sqlHandler = (topic) => `import { pool } from '../pool.js';

export default async function save(request, response) {
  const { rows } = await pool.query('insert into notes values ($1, $2) returning body', ['${topic}', request.body]);
  response.set('x-made-by', '${EDITED}').type('text').send(rows[0].body);
}
`;

/** As in an app with a login, no flow that has a cookie can be skipped. */
const SETS_COOKIE = `(request, response, next) => {
  response.cookie('session', 'bench');
  next();
}, `;

const postgres = (topics, middleware = '') => ({
  dependencies: { express: '5.2.1', pg: '8.23.1' },
  scripts: { migrate: 'node migrate.js', start: 'node server.js' },
  needsDatabase: true,
  start: (port) => `npm run migrate && PORT=${port} npm start`,
  page: (topic) => `public/${topic}.html`,
  handler: (topic) => `api/${topic}.js`,
  files: {
    '.env.example': 'DATABASE_URL=postgres://localhost/notes\n',
    'pool.js': `import pg from 'pg';\n\nexport const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });\n`,
    'migrate.js': `import { pool } from './pool.js';

await pool.query('drop table if exists notes; create table notes (topic text, body text)');
await pool.end();
`,
    'server.js': `import express from 'express';
${topics.map((topic) => `import ${topic} from './api/${topic}.js';`).join('\n')}

const app = express().use(${middleware}express.text(), express.static('public', { extensions: ['html'] }));
${topics.map((topic) => `app.post('/api/${topic}', ${topic});`).join('\n')}
app.listen(process.env.PORT, '127.0.0.1');
`,
    'public/index.html': `<!doctype html><html lang="en"><title>Notes</title><nav>${links(topics)}</nav>\n`,
    'public/page.js': PAGE_SCRIPT,
    ...each(topics, (topic) => [
      [`public/${topic}.html`, htmlPage(topic)],
      [`api/${topic}.js`, sqlHandler(topic)],
    ]),
  },
});

export const JOURNEY_APPS = {
  Vite: vite,
  Next: next,
  PostgreSQL: postgres,
  Cookie: (topics) => postgres(topics, SETS_COOKIE),
};
