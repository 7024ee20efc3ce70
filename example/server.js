// A small shop for Looksee's demo and benchmark. Any address signs in with the password "fern-and-moss".
import fs from 'node:fs/promises';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const PLANTS = [
  { name: 'Boston fern', price: 14.5, icon: '🌿' },
  { name: 'Moon cactus', price: 9, icon: '🌵' },
  { name: 'Parlour palm', price: 32, icon: '🌴' },
];
const FILES = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/app.js': ['app.js', 'text/javascript'],
  '/style.css': ['style.css', 'text/css'],
};

const server = http.createServer(async (request, response) => {
  const answer = (status, type, body) => response.writeHead(status, { 'content-type': type }).end(body);
  const answerJson = (status, value) => answer(status, 'application/json', JSON.stringify(value));
  const [file, type] = FILES[request.url] ?? [];
  if (file) return answer(200, type, await fs.readFile(new URL(`public/${file}`, import.meta.url)));
  if (request.url === '/api/plants') return answerJson(200, PLANTS);
  if (request.url !== '/api/login') return answerJson(404, { error: 'No such route' });
  const { email = '', password } = await json(request).catch(() => ({}));
  if (password !== 'fern-and-moss') return answerJson(401, { error: 'Wrong password' });
  return answerJson(200, { name: email.split('@')[0] });
});

server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
