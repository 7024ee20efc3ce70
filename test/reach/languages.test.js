import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeProject } from '../support/project.js';
import { expectResult } from '../verify/support.js';
import { changedApp } from './support.js';

/** In each, `/` works a sum out, with a branch that no request takes. Only a POST gets to `settle`. */
const SERVERS = {
  Python: {
    cmd: 'python3 app.py',
    file: 'app.py',
    text: `import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

def total():
    pence = SUM
    if pence > 100:
        pence = RARE
    return pence

def settle():
    return POSTED

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(total()).encode())

    def do_POST(self):
        settle()

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`,
  },
  Ruby: {
    cmd: 'puma -b tcp://127.0.0.1:${PORT}',
    file: 'till.rb',
    more: {
      'config.ru':
        'require "./till"\nrun ->(env) { [200, { "content-type" => "text/plain" }, [(env["REQUEST_METHOD"] == "POST" ? settle : total).to_s]] }\n',
    },
    text: 'def total\n  pence = SUM\n  if pence > 100\n    pence = RARE\n  end\n  pence\nend\n\ndef settle\n  POSTED + total\nend\n',
  },
  PHP: {
    cmd: 'php -S 127.0.0.1:${PORT}',
    file: 'index.php',
    text: `<?php
declare(strict_types=1);

function total(): int {
    $pence = SUM;
    if ($pence > 100) {
        $pence = RARE;
    }
    return $pence;
}

function settle() {
    return POSTED;
}
echo $_POST ? settle() : total();
`,
  },
  Go: {
    cmd: 'go run main.go',
    file: 'main.go',
    text: `package main

import ("fmt"; "net/http"; "os")

func total() int {
	pence := SUM
	if pence > 100 {
		pence = RARE
	}
	return pence
}

func settle() int {
	return POSTED
}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == "POST" {
			settle()
		}
		fmt.Fprint(w, total())
	})
	http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}
`,
  },
};

describe.each(Object.entries(SERVERS))('%s', (_, { cmd, file, text, more }) => {
  test('a line that ran is seen, a branch not taken is a note, and a function not entered is unseen', async () => {
    const written = text.replace('SUM', '«2 * 3¦3 + 3»').replace('RARE', '«100¦99»').replace('POSTED', '«1¦2»');
    const lineOf = (word) => text.split('\n').findIndex((line) => line.includes(word)) + 1;
    const app = changedApp({ [file]: written, ...more }, { runbook: { serve: { cmd } } });
    const { verdict, coverage } = await app.verify({ reach: false });
    expect([verdict, coverage]).toMatchObject([
      'unverified',
      {
        executed_lines: 1,
        unexercised: [{ file, lines: [lineOf('RARE'), lineOf('POSTED')] }],
        unseen: [{ file, lines: [lineOf('POSTED')] }],
      },
    ]);
  });
});

test('marking the statements of PHP changes nothing that it prints', () => {
  const script = `<?php
namespace Till;
use function strlen;
interface Priced { function price(): int; }
final class Item implements Priced {
    const RATE = 2;
    function __construct(private int $pence = 1) {}
    function price(): int { return match (true) { $this->pence > 5 => 5, default => $this->pence * self::RATE }; }
}
$double = function ($one) use (&$double): int { if ($one > 2) return $one; else return $double($one * 2); };
switch ($kind = 1) { case 1: echo $kind ? "a{$kind}" : 'b'; default: echo '}'; }
$count = 0;
do { $count++; } while ($count < 2);
for ($at = 0; $at < 2; $at++) echo $at;
try { throw new \\Exception("$count;"); } catch (\\Exception $error) { echo $error->getMessage(); } finally { echo strlen('x'); }
if ($count) $kind ? print(1) : print(2);
?>
<?php foreach ([new Item(2)] as $item): ?>
  <p><?= $item->price(), $double(1) ?></p>
<?php endforeach ?>
<?php switch ($kind): ?><?php case 1: ?>one<?php endswitch; echo __LINE__;`;
  const folder = makeProject({ 'till.php': script });
  const php = (...args) => execFileSync('php', args, { cwd: folder, encoding: 'utf8' });
  const printed = php('till.php');
  php(path.resolve('shims/php/mark-lines.php'), 'till.php', folder, '0');
  expect(php('till.php')).toBe(printed);
  expect(fs.readdirSync(folder)).toEqual(expect.arrayContaining(['0-8', '0-15', '0-19']));
});

test('what PHP prints after it has sent the visitor elsewhere is not seen', async () => {
  const app = changedApp(
    {
      'index.php': '<a href="ledger.php">Ledger</a>',
      'guard.php': `<?php
if (empty($_COOKIE['clerk'])) header('Location: index.php');`,
      'heading.php': '<h1>Ledger</h1>',
      'ledger.php': `<?php
error_log(«'a'¦'b'»);

require 'guard.php';

if («$_GET¦!$_GET») {
    $title = 'Something is owed.';
}
require 'heading.php';`,
    },
    { runbook: { serve: { cmd: 'php -d output_buffering=4096 -S 127.0.0.1:${PORT}' } } },
  );
  const { verdict, coverage } = await app.verify();
  expect([verdict, coverage.unseen]).toEqual(['unverified', [{ file: 'ledger.php', lines: [6] }]]);
});

test("a template's changed expression is seen by the text beside it, and not on a page that was never sent", async () => {
  const server = `require('node:http').createServer((_, response) => {
  const text = require('node:fs').readFileSync('views/' + (process.env.VIEW ?? 'stall') + '.ejs', 'utf8');
  response.setHeader('content-type', 'text/html');
  response.end(text.replace(/<%=(.*?)%>/g, (_, code) => eval(code)));
}).listen(process.env.PORT, '127.0.0.1');`;
  const view = (words) => `<p>${words} <%= «2 * 3¦3 + 3» %></p>`;
  const app = changedApp({
    'server.js': server,
    'views/stall.ejs': view('Baskets on the stall:'),
    'views/van.ejs': view('Baskets in the van:'),
  });
  expect((await app.verify({ reach: false })).coverage.unseen).toEqual([{ file: 'views/van.ejs', lines: [1] }]);
});

describe('a PHP app is written to', () => {
  const app = (more) => ({
    'index.php': `<?php
if ($_POST) {
    «strlen¦missing»($_POST['note']);
}
?><form method="post"><input name="note" aria-label="Note"><button>Keep</button></form>`,
    ...more,
  });
  const config = { runbook: { serve: { cmd: 'php -S 127.0.0.1:${PORT}' } } };

  test('if it has no way out', async () => {
    expectResult(await changedApp(app(), config).verify(), 'failed', ['new_error_page', /missing/]);
  });

  test.each([
    ['a call', '<?php $socket = fsockopen($where, 80);'],
    ['a host', "<?php $db_host = 'db.internal.example.com';"],
  ])('but not if its source has %s', async (_, text) => {
    const { verdict, defects } = await changedApp(app({ 'other.php': text }), config).verify();
    expect([verdict, defects[0].message]).toEqual(['unverified', expect.stringContaining('held back')]);
  });
});
