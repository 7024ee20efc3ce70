import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { flow, repository, twoApps } from './support.js';

const NOTES = ['unstable', 'runbook_bootstrapped'];
const toldBy = ({ findings }) => findings.filter(({ code }) => !NOTES.includes(code));

function expectNoChange(result) {
  expect([result.verdict, toldBy(result)], JSON.stringify(result)).toEqual(['passed', []]);
}

/** Exactly these differences, each as its kind and what the head has. Pixels count only where nothing else differs. */
function expectChange(result, ...expected) {
  const moved = result.run.cells.flatMap(({ comparison }) => comparison?.moved ?? []);
  const read = moved.filter(({ kind }) => kind !== 'pixels');
  const told = (read.length > 0 ? read : moved).map(({ kind, after, state }) => [kind, after, state].join(' '));
  expect(told, JSON.stringify(result)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(toldBy(result).map(({ code }) => code)).toContain('changed');
}

/** An app with one file that is edited. The first edit adds a file that nothing reads. */
function editable(files, config) {
  const app = repository(files, config);
  return {
    untouched() {
      app.write({ 'NOTES.txt': 'A remark.\n' });
      return app.verify({ reach: false });
    },
    edited(file, from, to) {
      expect(files[file]).toContain(from);
      app.write({ [file]: files[file].replace(from, to) });
      return app.verify({ reach: false });
    },
  };
}

/** A handler that runs `setup` at its first request, and answers with a template literal. */
const rendering = (template, setup = '') => ({
  'index.cjs': `const [fs, crypto] = [require('node:fs'), require('node:crypto')];\n${setup}
module.exports = (request, response) => response.end(\`${html(template)}\`);`,
});

describe('values of the build, the start and the request', () => {
  test('are no change, and hide neither a digit nor a shade beside them', async () => {
    const app = editable(
      {
        ...rendering(
          `<p>Built \${fs.readFileSync('built')} by process \${process.pid} in \${process.cwd()}</p>
           <p style="color: #333">Request \${crypto.randomBytes(24).toString('base64url')} <b>Rye:</b>
           <span>\${started}</span><span>€4.20</span></p>`,
          'const started = Date.now();',
        ),
        '.gitignore': 'built\n',
      },
      { runbook: { build: 'node -p "new Date().toISOString()" > built' } },
    );
    expectNoChange(await app.untouched());
    expectChange(await app.edited('index.cjs', '4.20', '4.30'), /^text Request .*€4\.30/);
    expectChange(await app.edited('index.cjs', '#333', '#334'), /^pixels .*Rye/);
  });

  test('the commit is no change, and the version beside it is', async () => {
    const git = "const git = (words) => require('node:child_process').execSync('git ' + words);";
    const page = "<p>Bakery 2.4.0-${git('rev-parse --short HEAD')} (${git('log -1 --format=%s')}) is open</p>";
    const app = editable(rendering(page, git));
    expectNoChange(await app.untouched());
    expectChange(await app.edited('index.cjs', '2.4.0', '2.5.0'), /^text Bakery 2\.5\.0-/);
  });

  test('the address of a side is no change', async () => {
    const page = (colour) => html(`<p style="color: ${colour}"></p>`, "$('p').append(`Share ${location.href} now`)");
    expectNoChange(await (await twoApps(page('#000'), page('#000'))).verify());
    expectChange(await (await twoApps(page('#000'), page('#001'))).verify(), /^pixels/);
  });

  test('each side follows its own signed link', async () => {
    const app = editable({
      ...rendering('<a href="/receipt?expires=${Date.now()}&signature=${require("./key.js")}">Receipt</a>'),
      'key.js': "module.exports = require('node:crypto').randomBytes(24).toString('base64url');",
      'receipt.cjs': `module.exports = (request, response) => request.url.endsWith(require('./key.js'))
        ? response.end('<p>2 loaves</p>') : response.writeHead(403).end('Forbidden');`,
    });
    expectNoChange(await app.untouched());
    expectChange(await app.edited('receipt.cjs', '2 loaves', '3 loaves'), /^text 3 loaves/);
  });

  test('a fixed value that the change makes random is a change', async () => {
    const app = editable(rendering('<p>Total 17.50</p>'));
    expectChange(await app.edited('index.cjs', '17.50', '${crypto.randomInt(1e9)}'), /^text Total \d+/);
  });
});

describe("a server's dice", () => {
  const BREADS = '["Rye", "Spelt", "Barley", "Oat", "Corn", "Millet", "Wheat", "Rice"]';
  const isSame = ({ run }) => run.cells.every(({ comparison }) => comparison.screens.every((one) => one.identical));

  test('fall alike on both sides in Node, and hide no shade', async () => {
    const app = editable(
      rendering(
        '<h1>${pick}</h1><ul style="color: #333">${shuffled().map((one) => "<li>" + one + crypto.randomInt(6))}</ul>',
        `const shuffled = () => ${BREADS}.sort(() => Math.random() - 0.5);\nconst [pick] = shuffled();`,
      ),
    );
    const result = await app.untouched();
    expectNoChange(result);
    expect(isSame(result)).toBe(true);
    expectChange(await app.edited('index.cjs', '#333', '#334'), /^pixels/);
  });

  test.each([
    [
      'Python',
      'python3 app.py',
      'app.py',
      `import http.server, os, random
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(("<p>%s %s</p>" % (random.sample(${BREADS}, 8), random.random())).encode())
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()`,
    ],
    [
      'PHP',
      'php -S 127.0.0.1:${PORT}',
      'index.php',
      `<?php $breads = ${BREADS}; shuffle($breads); echo '<p>', implode(' ', $breads), rand(), '</p>';`,
    ],
    [
      'Ruby under WEBrick',
      'ruby app.rb',
      'app.rb',
      `require "webrick"
server = WEBrick::HTTPServer.new(BindAddress: "127.0.0.1", Port: ENV["PORT"].to_i)
server.mount_proc("/") do |_, response|
  response.content_type = "text/html"
  response.body = "<p>#{${BREADS}.shuffle} #{rand} #{rand(9)} #{rand(1..6)} #{Random.rand(2.5)}</p>"
end
server.start`,
    ],
    [
      'Ruby under Puma',
      'puma -b tcp://127.0.0.1:${PORT} -C app.rb',
      'app.rb',
      `app { [200, { "content-type" => "text/html" }, ["<p>#{${BREADS}.sample(5)} #{rand}</p>"]] }`,
    ],
  ])('fall alike on both sides in %s', async (_, cmd, file, source) => {
    const result = await editable({ [file]: source }, { runbook: { serve: { cmd } } }).untouched();
    expectNoChange(result);
    expect(isSame(result)).toBe(true);
  });

  test('never give the same data one id twice, however often a page is captured', async () => {
    const setup = `const visit = () => fs.writeFileSync(process.env.DATA_DIR + '/' + Math.random(), '', { flag: 'wx' });`;
    const flows = [flow('twice', [open(), open()], reads('Loaves'))];
    const app = editable(rendering('<p>Loaves: ${visit() ?? 5}</p>', setup), { flows });
    const result = await app.edited('index.cjs', '?? 5', '?? 6');
    expectChange(result, /^text Loaves: 6/);
    const captures = result.run.cells.flatMap((cell) => cell.captures);
    expect(captures.some(({ recheck }) => recheck)).toBe(true);
    expect(captures.filter(({ outcome }) => outcome !== 'passed')).toEqual([]);
  });
});

describe('moving parts', () => {
  const SLIDES = "const slides = [['Rye', '#fda'], ['Spelt', '#adf'], ['Barley', '#dfa']];";
  const show = "[$('#slide').textContent, $('#slide').style.background] = slides[++at % 3];";
  const config = { settleTimeout: 500 };

  test("a carousel is no change, and its third slide's text and shade are", async () => {
    const script = `${SLIDES} let at = 0; setInterval(() => { ${show} }, 230);`;
    const flows = [flow('look', [open(), click('h1')], reads('Bakery'))];
    const app = editable({ 'index.page': html('<h1>Bakery</h1><p id="slide">Rye</p>', script) }, { ...config, flows });
    expectNoChange(await app.untouched());
    expectChange(await app.edited('index.page', 'Barley', 'Millet'), /^text Millet at slide 3/);
    expectChange(await app.edited('index.page', '#dfa', '#dfb'), /^pixels .* at slide 3/);
  });

  test('a slow one, which slides by a transition, is seen to its end', async () => {
    const page = html(
      `<div style="width: 200px; overflow: hidden"><div id="track" style="display: flex; transition: 0.5s">
       ${['#111', '#222', '#333'].map((colour) => `<p style="flex: 0 0 200px; color: ${colour}">Bread</p>`).join('')}</div></div>`,
      "let at = 0; setInterval(() => { $('#track').style.transform = `translateX(${-200 * (++at % 3)}px)`; }, 8000);",
    );
    expectChange(await editable({ 'index.page': page }).edited('index.page', '#333', '#334'), /^pixels .* at slide 3/);
  });

  test('one on a timeout is turned too, one that stops is told, and a timer that saves is held back', async () => {
    const script = `${SLIDES} let at = 0; function turn() { ${show}; setTimeout(turn, 9000); } setTimeout(turn, 9000);
      setInterval(() => fetch('/draft', { method: 'POST' }), 14000);`;
    const app = editable({
      'index.page': html('<h1>Bakery</h1><p id="slide">Rye</p>', script),
      'draft.cjs': 'module.exports = () => process.exit(1);',
    });
    expectChange(await app.edited('index.page', 'Barley', 'Millet'), /^text Millet at slide 3/);
    expectChange(await app.edited('index.page', '++at', 'at'), /^text +at slide 2/);
  });

  test('tickers are no change, and a shade in one is', async () => {
    const page = html(
      `<div style="overflow: hidden"><p id="news" style="color: #333">Fresh rye at nine</p></div>
       <div id="strip" style="width: 90px; overflow: hidden; white-space: nowrap">${'Spelt and barley '.repeat(90)}</div>
       <svg width="40" height="40"><rect width="9" height="9"><animate attributeName="x" to="30" dur="0.7s" repeatCount="indefinite"/></rect></svg>`,
      `const move = (time) => { $('#news').style.transform = 'translateX(' + (time / 7) % 300 + 'px)'; requestAnimationFrame(move); };
       requestAnimationFrame(move);
       (function scroll() { $('#strip').scrollLeft += 1; setTimeout(scroll, 30); })();`,
    );
    const app = editable({ 'index.page': page }, config);
    const result = await app.untouched();
    expectNoChange(result);
    expect(result.run.cells[0].comparison.screens).toMatchObject([{ identical: true }]);
    expectChange(await app.edited('index.page', '#333', '#334'), /^pixels .*#news/);
  });

  test('a count-down goes on after a picture, and is not run down by it', async () => {
    const page = html(
      '<h1>Quiz</h1><p>9</p><output></output>',
      `let left = 9;
       setInterval(() => { $('p').textContent = --left; if (left === 0) $('h1').remove(); }, 1000);
       $('h1').onclick = () => { const then = left; setInterval(() => { if (left < then) $('output').value = 'Running'; }, 50); };`,
    );
    const flows = [
      flow('answer', [open(), { action: 'wait_for_selector', selector: 'text=8' }, click('h1')], reads('Running')),
    ];
    const { run } = await editable({ 'index.page': page }, { ...config, flows }).untouched();
    expect(run.cells[0].captures.map(({ outcome }) => outcome)).not.toContain('failed');
  });

  test('an animated picture is compared by its first frame', async () => {
    const { default: sharp } = await import('sharp');
    const gif = async (...colours) => {
      const frame = (background) =>
        sharp({ create: { width: 8, height: 8, channels: 3, background } })
          .png()
          .toBuffer();
      const frames = await Promise.all(colours.map(frame));
      const text = await sharp(frames, { join: { animated: true } })
        .gif({ delay: colours.map(() => 30) })
        .toBuffer();
      return {
        '/': html('<img src="/oven" alt="Oven" width="80">'),
        '/oven': { text, headers: { 'content-type': 'image/gif' } },
      };
    };
    const rest = ['green', 'blue', 'gold', 'black', 'pink'];
    const same = await (await twoApps(await gif('red', ...rest), await gif('red', ...rest))).verify();
    expect(same.run.cells[0].comparison.screens).toMatchObject([{ identical: true }]);
    expectChange(await (await twoApps(await gif('red', ...rest), await gif('maroon', ...rest))).verify(), /^pixels/);
  });
});
