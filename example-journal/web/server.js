// Serves the journal's page, and passes /api on to the API.
import fs from 'node:fs/promises';
import http from 'node:http';

const FILES = { '/': ['index.html', 'text/html; charset=utf-8'], '/app.js': ['app.js', 'text/javascript'] };

http
  .createServer(async (request, response) => {
    const { url: path, method, headers } = request;
    const [file, type] = FILES[path] ?? [];
    if (file) {
      return response
        .writeHead(200, { 'content-type': type })
        .end(await fs.readFile(new URL(`public/${file}`, import.meta.url)));
    }
    const onward = http.request({ host: '127.0.0.1', port: 4000, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward).on('error', () => response.writeHead(502).end());
  })
  .listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
