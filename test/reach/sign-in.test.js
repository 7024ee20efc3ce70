import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { SavedLogins } from '../../src/store/logins.ts';
import { changedSite, edited, page } from '../coverage/support.js';
import { open, reads } from '../support/check.js';
import { git } from '../support/git.js';
import { expectResult, flow } from '../verify/support.js';
import { apiary, changedApp, FRAME, tried } from './support.js';

const THROWS = ['[4, 5].length', '[][0].length'];
const SOMEBODYS_DATA = { env: { DB_HOST: 'db.example.com' } };

test("it signs in with the seed's account, stays signed in, and saves the whole way as a flow", async () => {
  const app = changedApp(apiary(...THROWS));
  const result = await app.verify({ saveFlow: 'honey' });
  const [finding] = expectResult(result, 'failed', ['new_error_page', /\/honey.*500/]);
  expect(finding.flow).toBe('as novice: /honey');
  expect((await app.verify({ flow: 'honey' })).findings[0]).toMatchObject({ flow: 'honey', blocking: true });
});

test('a page that only another role sees is compared', async () => {
  expectResult(await changedApp(apiary('spring', 'autumn')).verify(), 'passed', ['changed', /autumn/]);
});

test('a warning says when no account gets in', async () => {
  const files = { ...apiary('Apiary', 'Bee yard'), 'seed.js': 'exports.keepers = [];' };
  expect((await changedApp(files).verify()).warnings).toEqual([expect.stringMatching(/No account got past .*\/enter/)]);
});

test('a change that lets nobody in fails', async () => {
  const result = await changedApp(apiary('=== form.word', '=== form.password')).verify();
  expect(result.findings[0]).toMatchObject({
    code: 'sign_in_broken',
    summary: expect.stringContaining('Wrong keeper'),
  });
  expect(result.verdict).toBe('failed');
});

test('where the change rewords the button, the base is signed in to by its own', async () => {
  const result = await changedApp(apiary('<button>Log in', '<button>Sign in')).verify();
  expect([result.verdict, tried(result)]).toEqual(['passed', expect.arrayContaining(['as novice: /honey'])]);
  expect(JSON.stringify(result.findings)).not.toMatch(/jars|Honey/);
});

test("on somebody's data only a configured account is tried, and its password is in no file", async () => {
  const files = apiary(...THROWS);
  const unaided = await changedApp(files, { runbook: SOMEBODYS_DATA }).verify();
  expect(unaided).toMatchObject({ verdict: 'unverified', defects: [{ hint: expect.stringContaining('"signIn"') }] });
  expect(tried(unaided).join()).not.toContain('novice');

  const signIn = { user: 'steward', password: '${WORD}' };
  const app = changedApp(files, { runbook: SOMEBODYS_DATA, signIn }, { WORD: 'wax-and-comb' });
  expectResult(await app.verify(), 'failed', ['new_error_page', /\/honey/]);
  const stored = fs.readdirSync(path.join(app.cwd, '.looksee'), { recursive: true, withFileTypes: true });
  const texts = stored
    .filter((one) => one.isFile())
    .map((one) => fs.readFileSync(path.join(one.parentPath, one.name), 'utf8'));
  expect(texts.filter((text) => text.includes('wax-and-comb'))).toEqual([]);
});

test('a project with flows is still crawled and signed in to', async () => {
  const flows = [flow('door', [open('/enter')], reads('Apiary'))];
  expectResult(await changedApp(apiary(...THROWS), { flows }).verify(), 'failed', ['new_error_page', /\/honey/]);
});

test('a change that lets a wrong password in is told', async () => {
  const result = await changedApp(apiary('&& one.password', '|| one.password')).verify();
  const [finding] = expectResult(result, 'passed', 'changed');
  expect(finding.flow).toMatch(/with a wrong password$/);
});

test('a saved login gets past a sign-in that nothing else can', async () => {
  const server = `function orchard() {
  return '<p>«Plums¦Pears» are ripe.</p>';
}
require('./frame.js')({
  'GET /': ({ session }) => (session.id === 'gardener' ? orchard() : { to: '/login' }),
  'GET /login': () => '<form method="post"><input name="key" type="password" aria-label="Key"><button>Log in</button></form>',
  'POST /login': () => ({ to: '/login' }),
});`;
  const cookie = { name: 'visit', value: 'gardener', domain: 'localhost', path: '/', expires: -1 };
  const cookies = [{ ...cookie, httpOnly: false, secure: false, sameSite: 'Lax' }];
  const app = changedApp({ 'frame.js': FRAME, 'server.js': server }, { baseUrl: 'http://localhost:3000' });
  expect((await app.verify()).verdict).toBe('unverified');
  await new SavedLogins(path.join(app.cwd, '.looksee')).write('gardener', { storage: { cookies, origins: [] } });
  const result = await app.verify();
  expect([result.verdict, tried(result)]).toEqual(['passed', ['as the login "gardener": /']]);
  expectResult(result, 'passed', ['changed', /Pears/]);
});

const CHOIR = `const singers = {};
const form = (button, words = '') => '<p>' + words + '</p><form method="post"><input name="email" type="email" aria-label="Mail">' +
  '<input name="password" type="password" aria-label="Password"><button>' + button + '</button></form>';
function rehearsals() {
  return '<p>We meet on «Monday¦Friday».</p>';
}
function mail(text) {
  const lines = ['HELO choir', 'MAIL FROM:<choir@example.com>', 'RCPT TO:<singer@example.com>', 'DATA',
    'Content-Transfer-Encoding: base64\\r\\n\\r\\n' + btoa(text) + '\\r\\n.', 'QUIT'];
  const socket = require('node:net').connect(587, 'smtp.example.com');
  socket.on('data', () => lines.length && socket.write(lines.shift() + '\\r\\n')).on('error', () => {});
}
require('./frame.js')({
  'GET /': ({ session }) => (session.isIn ? rehearsals() : '<a href="/login">Log in</a> <a href="/join">Join</a>'),
  'GET /join': () => form('Join'),
  'POST /join': ({ form: { email, password } }) => {
    if (password.length < 20) return form('Join', 'A password must have at least 20 characters.');
    singers[email] = { password, key: require('node:crypto').randomUUID() };
    mail('Welcome: https://choir.example.com/confirm?key=' + singers[email].key);
    return '<p>Check your inbox.</p>';
  },
  'GET /confirm': ({ query }) => {
    Object.values(singers).find(({ key }) => key === query.get('key')).isConfirmed = true;
    return { to: '/login' };
  },
  'GET /login': () => form('Log in'),
  'POST /login': ({ session, form: { email, password } }) => {
    session.isIn = singers[email]?.isConfirmed && singers[email].password === password;
    return session.isIn ? { to: '/' } : form('Log in', 'Unknown account.');
  },
});`;

test('with no account it signs up by the rules that the form tells, and catches the mail', async () => {
  const result = await changedApp({ 'frame.js': FRAME, 'server.js': CHOIR }).verify();
  expectResult(result, 'passed', ['changed', /Friday/]);
});

test('it confirms a new account by the code in its mail', async () => {
  const byCode = CHOIR.replace(
    / {4}mail\('Welcome.*?'GET \/login'/s,
    () => `    singers[email].code = String(require('node:crypto').randomInt(100000, 999999));
    mail('Your code is ' + singers[email].code);
    return '<p>Check your inbox.</p><form method="post" action="/confirm"><input name="code" aria-label="Code"></form>';
  },
  'POST /confirm': ({ form }) => {
    for (const one of Object.values(singers)) one.isConfirmed ||= one.code === form.code;
    return { to: '/login' };
  },
  'GET /login'`,
  );
  const result = await changedApp({ 'frame.js': FRAME, 'server.js': byCode }).verify();
  expectResult(result, 'passed', ['changed', /Friday/]);
  expect(result.run.cells.flatMap(({ path }) => path?.steps ?? [])).toContainEqual(
    expect.objectContaining({ action: 'follow_mail', selector: expect.stringContaining('code') }),
  );
});

test("what only Django's superuser may do is compared", async () => {
  const settings = `SECRET_KEY = 'only-a-test'
INSTALLED_APPS = ['django.contrib.auth', 'django.contrib.contenttypes', 'django.contrib.sessions']
MIDDLEWARE = ['django.contrib.sessions.middleware.SessionMiddleware', 'django.contrib.auth.middleware.AuthenticationMiddleware']
ROOT_URLCONF = 'urls'
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db.sqlite3'}}`;
  const urls = `from django.contrib.auth import authenticate, login
from django.http import HttpResponse
from django.urls import path
def ledger():
    return 'Rent is due in «May¦June».'
def home(request):
    user = authenticate(request, **request.POST.dict()) if request.POST else None
    if user:
        login(request, user)
    if request.user.has_perm('auth.view_user'):
        return HttpResponse(ledger())
    return HttpResponse('<form method="post"><input name="username"><input name="password" type="password"><button>Log in</button></form>')
urlpatterns = [path('', home)]`;
  const manage = `import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')
execute_from_command_line(sys.argv)`;
  const app = changedApp({
    'manage.py': manage,
    'requirements.txt': 'Django',
    'settings.py': settings,
    'urls.py': urls,
  });
  for (const name of ['looksee.config.json', 'server.js']) app.remove(name);
  git(app.cwd, 'commit', '--message', 'Have the run-book derived', 'looksee.config.json', 'server.js');
  expectResult(await app.verify(), 'passed', ['changed', /June/]);
});

test("HTTP Basic is answered with the example settings' account", async () => {
  const server = `require('node:http').createServer((request, response) => {
  if (request.headers.authorization !== 'Basic ' + btoa('miller:grain-by-grain'))
    return response.writeHead(401, { 'www-authenticate': 'Basic' }).end('Who?');
  response.end('«Rye¦Spelt» flour');
}).listen(process.env.PORT, '127.0.0.1');`;
  const app = changedApp({ 'server.js': server, '.env.example': 'MILL_USER=miller\nMILL_PASSWORD=grain-by-grain\n' });
  expectResult(await app.verify(), 'passed', ['changed', /Spelt/]);
});

test('a sign-in with no form and an eye beside its password works, and a change that forgets it fails', async () => {
  const door = `<div><input type="email" aria-label="Mail"><div><input type="password" aria-label="Password">
<button aria-label="Show password"></button></div><button id="enter">Sign in</button></div>`;
  const script = `const inside = () => { document.body.innerHTML = '<h1>Loft</h1><button>Sign out</button>'; };
document.querySelector('#enter').onclick = () => {
  if ([...document.querySelectorAll('input')].map((one) => one.value).join() !== 'kit@example.com,pigeon-post') return;
  localStorage.token = 'in';
  inside();
};
if (localStorage.«token¦jwt») inside();`;
  const signIn = { user: 'kit@example.com', password: '${WORD}' };
  const files = { 'public/index.html': page(door, 'app.js'), 'public/app.js': edited(script) };
  const { verdict, findings } = await changedSite(files, { signIn }, { WORD: 'pigeon-post' }).verify();
  expect([verdict, findings[0]]).toMatchObject([
    'failed',
    { code: 'sign_in_broken', flow: expect.stringMatching(/load the page again$/) },
  ]);
});

test('the base is not started again for an account that it has refused', async () => {
  const files = apiary('jars', 'full pots of it');
  const seed = `exports.former = [{ username: 'ghost', password: 'no-such-word' }];\n\n${files['seed.js']}`;
  const app = changedApp({ ...files, 'seed.js': seed });
  const tries = [];
  app.services.emit = ({ text }) => text?.endsWith('sign in as ghost') && tries.push(text);
  await app.verify();
  expect(tries.splice(0)).toHaveLength(2);
  const again = await app.verify();
  expectResult(again, 'passed', ['changed', /pots/]);
  expect([tries.length, again.run.targets[1].cached]).toEqual([1, true]);
});

test("PHP's own mail is caught, so such an app is signed up to", async () => {
  const text = `<?php
session_start();
$form = fn ($button) => "<form method=post><input name=email type=email><input name=word type=password><button>$button</button></form>";
if (isset($_GET['join']) && $_POST) {
    mail($_POST['email'], 'Welcome', ".\\nConfirm at http://localhost/?key=" . session_id());
    echo 'Check your inbox.';
} elseif (isset($_GET['join'])) {
    echo $form('Join');
} elseif (isset($_GET['key']) && $_GET['key'] === session_id()) {
    echo '<button>Log out</button> We sing on «Monday¦Friday».';
} else {
    echo '<a href="/?join">Join</a>';
}`;
  const app = changedApp({ 'index.php': text }, { runbook: { serve: { cmd: 'php -S 127.0.0.1:${PORT}' } } });
  expectResult(await app.verify(), 'passed', ['changed', /Friday/]);
});

const lodge = (key, landing = '/desk', name = 'lodge') =>
  changedApp({
    'frame.js': FRAME,
    'server.js': `const guests = new Map();
const form = (action, button) => '<form method="post" action="' + action + '"><input name="email" type="email"><input name="password" type="password"><button>' + button + '</button></form>';
require('./frame.js')({
  'GET /': () => '<h1>Welcome to the ${name}</h1><a href="/login">Log in</a> <a href="/signup">Sign up</a>',
  'GET /signup': () => form('/signup', 'Sign up'),
  'POST /signup': ({ form, session }) => (guests.set(form.email, form.password), (session.guest = form.email), { to: '/desk' }),
  'GET /login': ({ session }) => (session.guest ? { to: '/desk' } : form('/login', 'Log in')),
  'GET /logout': ({ session }) => ((session.guest = undefined), { to: '/' }),
  'POST /login': ({ session, form }) => {
    if (guests.get(form.email) !== form.password) return { to: '/login' };
    session.${key} = form.email;
    return { to: '${landing}' };
  },
  'GET /desk': ({ session }) => (session.guest ? '<p>Your room</p><a href="/logout">Log out</a>' : { to: '/' }),
});`,
  });

test("a sign-in that now ends on the visitor's home page is broken, and its saved flow tells that too", async () => {
  const app = lodge('«guest¦visitor»');
  const { verdict, findings } = await app.verify({ saveFlow: 'enter' });
  expect([verdict, findings[0].code]).toEqual(['failed', 'sign_in_broken']);
  const [saved] = JSON.parse(fs.readFileSync(path.join(app.cwd, 'looksee.config.json'), 'utf8')).flows;
  expect(saved.steps.filter(({ optional }) => optional)).toEqual([]);
  expect((await app.verify({ flow: 'enter' })).verdict).toBe('failed');
  git(app.cwd, 'checkout', 'server.js');
  expect((await app.verify({ flow: 'enter' })).verdict).toBe('passed');
});

test('one that ends there on both sides is not, though that page is reworded', async () => {
  expectResult(await lodge('«guest¦visitor»', '/', '«lodge¦inn»').verify(), 'passed', ['changed', /inn/]);
});
