import { expect, test } from 'vitest';
import { mailSettings } from '../../src/app/mail/mail-settings.ts';
import { changedFile } from '../../src/compare/coverage/changed-file.ts';
import { hasLineRun } from '../../src/compare/coverage/counted-lines.ts';
import { routeLeads } from '../../src/compare/coverage/route-leads.ts';
import { SourceFile } from '../../src/compare/coverage/source.ts';
import { changedUnits } from '../../src/compare/seen/units.ts';
import { codeInMail, routeInMail } from '../../src/core/mail.ts';
import { revisedValue } from '../../src/pipeline/verify/forms/complaints.ts';
import { sampleValue } from '../../src/pipeline/verify/forms/sample-values.ts';
import { CrawlQueue } from '../../src/pipeline/verify/plan/crawl.ts';
import { PathObstacles } from '../../src/pipeline/verify/reach/obstacles.ts';
import { findAccounts } from '../../src/pipeline/verify/sign-in/find-accounts.ts';
import { edited } from '../coverage/support.js';

const accounts = (files) =>
  findAccounts(new Map(Object.entries(files))).map(({ email, name, password }) =>
    [name, email, password].filter(Boolean).join(' '),
  );

test.each([
  [
    'prisma/seed.ts',
    "const email = 'kit@example.com';\nconst hash = await bcrypt.hash('kit-word', 10);",
    ['kit@example.com kit-word'],
  ],
  [
    'db/seeds.rb',
    'User.create!(password: "one-1", email: "a@example.com")\n\nUser.create!(password: "two-2", email: "b@example.com")',
    ['a@example.com one-1', 'b@example.com two-2'],
  ],
  [
    'database/seeders/Users.php',
    "['email' => 'kit@example.com', 'password' => Hash::make('password')]",
    ['kit@example.com password'],
  ],
  ['app.py', 'DATABASE = "notes.db"\nUSERNAME = "keeper"\nPASSWORD = "comb-9"', ['keeper comb-9']],
  ['app.py', 'DATABASE = "notes"\nUSERNAME = "keeper"\nPASSWORD = "comb-9"', []],
  ['README.md', 'Set postgres://app:c0mb@db.example.com/app, and the password `comb-9`.', ['comb-9']],
  [
    'seed.json',
    '{"url":"http://localhost:3000","email":"kit@example.com","password":"comb-9"}',
    ['kit@example.com comb-9'],
  ],
  ['init_db.py', "User.objects.create_superuser('boss', 'boss@example.com', 'b0ss')", ['boss boss@example.com b0ss']],
  [
    'schema.sql',
    "INSERT INTO users (id, username, password) VALUES (1, 'kit', 'kit-word'), (2, 'jo', '$2y$10$abc');",
    ['kit kit-word'],
  ],
  ['README.md', '## Demo\r\n\r\n- **Username:** `kit`\r\n- **Password:** `kit-word`\r\n', ['kit kit-word']],
  ['README.md', 'The default login is admin / adm1n.', ['admin adm1n']],
  [
    'README.md',
    '| Role | Email | Password |\n|---|---|---|\n| Cook | cook@example.com | stir-it |\n',
    ['cook@example.com stir-it'],
  ],
  [
    '.env.example',
    'DB_USER=app\nDB_PASSWORD=db-word\n\nADMIN_EMAIL=kit@example.com\nADMIN_PASSWORD="kit-word"',
    ['kit@example.com kit-word'],
  ],
  [
    'e2e/login.spec.ts',
    "await page.getByLabel('Email').fill('kit@example.com');\nawait page.fill('#password', 'kit-word');",
    ['kit@example.com kit-word'],
  ],
  ['setup.js', "new User({ email: 'kit@localhost', password: 'kit-word' })", ['kit@localhost kit-word']],
  ['db.js', "connect({ host: 'localhost', user: 'root', password: 'db-word' })", []],
  ['models/user.js', "const fields = ['username', 'password', 'role'];", []],
  ['README.md', 'Reset your password with the link in the mail.', []],
])('the accounts in %s: %j', (file, text, expected) => {
  expect(accounts({ [file]: text })).toEqual(expected);
});

test("a password that stands alone goes with the seed's users", () => {
  const seed = '{"users": [{"username": "kit", "password": "$2a$10$abc"}]}';
  expect(accounts({ '.env': 'SEED_PASSWORD=shared-1', 'data/seed.json': seed })).toContain('kit shared-1');
});

const field = (kind, name, rules) => ({ kind, name, rules: { key: '', ...rules } });

test.each([
  [field('text', 'Code', { pattern: '[A-Z]{3}-\\d{2}' }), /^[A-Z]{3}-\d\d$/],
  [field('text', 'Title', { minlength: '20', maxlength: '21' }), /^.{20}$/],
  [field('number', 'Seats', { min: '4', max: '9' }), /^4$/],
  [field('date', 'Day', { max: '2001-02-03' }), /^2001-02-03$/],
  [field('date', 'Date of birth'), /^1990/],
])('a sample for %j', (one, expected) => {
  expect(sampleValue(one)).toMatch(expected);
});

test.each([
  ['text', 'Sample text', 'Use a code such as AB-12.', /^AB-12$/],
  ['text', 'Sample text', 'Must be 5 digits', /^\d{5}$/],
  ['text', 'Sample text', 'Title is too short (minimum is 30 characters)', /^.{30}$/],
  ['text', 'Sample text', 'May contain only letters and numbers', /^Sampletext$/],
  ['number', '2', 'Must be greater than 10', /^11$/],
  ['email', 'ada@example.com', 'That address is already taken', /^ada2@/],
  ['password', 'Qu4rtz!Heron8Mix', 'No more than 12 characters, with one of @ $', /^Qu4rtz@Heron$/],
  ['text', 'Sample text', 'Something is wrong', /^Sample text$/],
])('%s "%s" after "%s"', (kind, value, complaint, expected) => {
  expect(revisedValue(value, [complaint], field(kind, ''))).toMatch(expected);
});

test('the crawl starts no sign-in on another site', () => {
  expect(new CrawlQueue().next(['/auth/twitter', '/users/auth/google_oauth2', '/auth/login'])).toEqual(['/auth/login']);
});

test('a mail gives its link as a route of the app, and its code', () => {
  const html =
    '<img src="https://shop.example.com/logo.png"><a href="https://shop.example.com/verify?a=1&amp;b=2">Go</a>';
  expect([routeInMail(html), codeInMail('Since 1999. Your code is 482913.')]).toEqual(['/verify?a=1&b=2', '482913']);
});

test('example settings are pointed at the mailbox, and nothing else is touched', () => {
  const settings = {
    MAIL_HOST: 'smtp.example.com',
    MAIL_PORT: '465',
    SMTP_SECURE: 'true',
    MAIL_FROM: 'a@example.com',
    PORT: '1',
  };
  expect(mailSettings(settings, 9)).toEqual({ MAIL_HOST: '127.0.0.1', MAIL_PORT: '9', SMTP_SECURE: '' });
});

test.each([
  [
    '/api/crops/ripe',
    'routes/crops.js',
    "router\n  .route('/ripe')\n  .get(() => «1¦2»);",
    {
      'routes/index.js': "import crops from './crops.js';\nrouter.use('/crops', guard, crops);",
      'app.js': "app.use('/api', require('./routes'));\napp.use('/other', require('./other/crops'));",
    },
  ],
  ['/ripe', 'app.js', "app.get(\n  '/ripe',\n  guard,\n  () => «1¦2»,\n);", {}],
  [
    '/crops/ripe/',
    'crops/views.py',
    'def ripe_crops(request):\n    return «1¦2»',
    {
      'crops/urls.py': 'urlpatterns = [\n    path("ripe/", views.ripe_crops),\n]',
      'farm/urls.py': 'urlpatterns = [\n    path("crops/", include("crops.urls")),\n]',
    },
  ],
  [
    '/v1/crops/ripe',
    'routers/crops.py',
    'router = APIRouter(prefix="/crops")\n@router.get("/ripe")\ndef ripe():\n    return «1¦2»',
    { 'main.py': 'from routers import crops\napp.include_router(crops.router, prefix="/v1")' },
  ],
  [
    '/ripe',
    'crops.js',
    'export function listRipe() {\n  return «1¦2»;\n}',
    {
      'fields.js': "import {\n  listRipe,\n} from './crops.js';\napp.get('/ripe', listRipe);",
      'app.js': "app.get('/fields', () => fields);",
    },
  ],
  [
    '/ripe.php',
    'components/crop.php',
    '<?php\necho «1¦2»;',
    {
      'ripe.php': '<body class="wide">\n  <?php require("components/crop.php") ?>',
      'index.php': '<a href="ripe.php">Each crop</a>',
    },
  ],
  [
    '/yield',
    'static/look.css',
    '.card .bushel { top: «1¦2»px }',
    {
      'templates/home.html': '<p class="card">A bushel',
      'templates/harvest.html': '<p class="card"><b class="bushel">',
      'app.py':
        '@app.get("/")\ndef first():\n    return show("home.html")\n@app.get("/yield")\ndef last():\n    return show("harvest.html")',
    },
  ],
  [
    '/crop.php',
    'look/crop.css',
    'form textarea { top: «1¦2»px }',
    { 'crop.php': '<link href="look/crop.css" rel="stylesheet">', 'index.php': '<a href="crop.php">Each crop</a>' },
  ],
  [
    '/crop.php',
    'look/site.css',
    '.bushel { top: «1¦2»px }',
    { 'crop.php': '<link href="look/site.css"><p class="bushel">', 'index.php': '<link href="look/site.css">' },
  ],
])('%s is where the handler in %s answers', (address, file, text, others) => {
  const [before, after] = [false, true].map(edited(text));
  const tree = new Map(Object.entries({ ...others, [file]: after }));
  const leads = routeLeads(changedUnits(changedFile({ file, before, after })), tree);
  expect(leads.flatMap((lead) => lead.address ?? [])).toEqual([address]);
});

test('a declaration that was the last of its rule counts at the line where the rule now ends', () => {
  const [before, after] = [false, true].map(edited('p {\n  top: 0;\n«  left: 0;\n¦»}\n'));
  expect(changedUnits(changedFile({ file: 'a.css', before, after }))).toMatchObject([{ name: 'p', lines: [3] }]);
});

test('a template leads to the view that renders it, and that to its route', () => {
  const tree = {
    'templates/harvest.html': '<p>New</p>',
    'views.py': 'def show_crop(request, pk):\n    return render(request, "harvest.html")\n',
    'urls.py': 'urlpatterns = [\n    path("", views.home),\n    path("crops/<int:pk>/", views.show_crop),\n]\n',
  };
  const changed = changedFile({
    file: 'templates/harvest.html',
    before: '<p>Old</p>',
    after: tree['templates/harvest.html'],
  });
  const leads = routeLeads(changedUnits(changed), new Map(Object.entries(tree)));
  expect(['/farm/crops/7/', '/', '/crops/'].map((route) => leads.some(({ pattern }) => pattern.test(route)))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  [
    'a handler that was only defined',
    'app.py',
    '@app.get("/x")\ndef show(\n    db=use(b),\n):\n    return db\n',
    [1, 2, 3],
    [5],
    3,
    false,
  ],
  [
    'a closure that was only handed over',
    'app.php',
    "<?php\n$app->post('/x', function () {\n    save();\n});\n",
    [2],
    [3],
    2,
    false,
  ],
  [
    'a branch after the one that ran',
    'app.php',
    '<?php\nif ($a) {\n    one();\n} elseif ($b) {\n    two();\n}\n',
    [2, 3],
    [5],
    4,
    false,
  ],
  ['a body without braces', 'app.php', '<?php\nif ($a)\n    remove();\n', [2], [], 3, undefined],
  ['a setting', 'settings.py', 'RATE = 2\n', [1], [], 1, undefined],
])('%s is not known to have run', (_, file, text, ran, idle, line, expected) => {
  const source = new SourceFile(file, text);
  const counts = new Map([...ran.map((one) => [one, true]), ...idle.map((one) => [one, false])]);
  expect(hasLineRun(source, counts, source.lines.startOf(line) + 4)).toBe(expected);
});

test('a script that did not load is named as an obstacle, before any guess at a role', () => {
  const obstacles = new PathObstacles();
  obstacles.signedInAs('kit');
  expect(obstacles.all()).toMatchObject([{ what: 'perhaps the role (signed in as kit), or no page leads there' }]);
  const lost = (name) => ({
    url: `https://cdn.example.com/${name}.js?v=2`,
    resourceType: 'script',
    outcome: 'dropped',
  });
  const errors = [{ text: 'Uncaught ReferenceError: Sorter is not defined' }];
  obstacles.note({ held: new Set(), requests: [lost('icons'), lost('sorter')], errors });
  expect(obstacles.all()).toMatchObject([{ what: 'perhaps a script that did not load (cdn.example.com/sorter.js)' }]);
});
