import { click, counts, lacks, open, shows, type } from './steps.js';

const mail = (day, subject, contentType, body) =>
  [
    'From: Shop <shop@example.com>',
    'To: ada@example.com',
    `Subject: ${subject}`,
    `Date: ${day} Jan 2024 10:00:00 +0000`,
    `Content-Type: ${contentType}`,
    '',
    body,
  ].join('\r\n');

const read = (subject) => [open('/'), click(`.email-item-link:has-text("${subject}")`)];

const flows = [
  {
    id: 'search',
    steps: [open('/'), type('.search-input', 'parcel')],
    assertions: [counts('.email-item', 1), shows('Your parcel')],
  },
  {
    id: 'read',
    steps: read('Welcome'),
    assertions: [shows('shop@example.com', '.email-meta'), { ...shows('Glad to have you'), frame: '.panel-html' }],
  },
  {
    id: 'headers',
    steps: [...read('Your parcel'), click('.dropdown-trigger >> nth=0'), click('.dropdown-menu a:has-text("Headers")')],
    assertions: [shows('content-type', '.panel-headers')],
  },
  {
    id: 'delete',
    steps: [...read('Your receipt'), click('.email-toolbar a:has-text("Delete")')],
    assertions: [counts('.email-item', 2), lacks('Your receipt')],
  },
];

/** An Express server with a JSON API and a socket, and an AngularJS client. Its style sheet is compiled, so not a source. */
export const maildev = {
  name: 'maildev',
  spec: 'maildev@2.1.0',
  copy: { '.': '.' },
  editManifest: ({ devDependencies, ...manifest }) => manifest,
  sources: /^(?:lib\/routes\.js|app\/(?:index\.html|views\/.*\.html|scripts\/.*\.js))$/,
  // Its runs take several times as long as the others'.
  perKind: { fault: 3, harmless: 2 },
  fixtures: {
    'inbox/welcome.eml': mail(1, 'Welcome', 'text/html', '<h1>Glad to have you</h1>'),
    'inbox/receipt.eml': mail(2, 'Your receipt', 'text/plain', 'You paid 12 euros.'),
    'inbox/parcel.eml': mail(3, 'Your parcel', 'text/plain', 'It is on its way.'),
  },
  runbook: {
    install: 'npm ci',
    // It lists mail in the order in which the files were read, which several threads would leave to chance.
    env: { UV_THREADPOOL_SIZE: '1' },
    seed: 'cp inbox/*.eml ${DATA_DIR}',
    serve: { cmd: 'node bin/maildev --ip 127.0.0.1 --web ${PORT} --smtp 0 --mail-directory ${DATA_DIR}' },
    disposable: true,
  },
  withFlows: { flows },
};
