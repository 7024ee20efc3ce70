const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId('data').textContent);
const MODES = ['sides', 'slider', 'overlay'];
const ORDER = ['changed', 'head only', 'base only', 'unstable', 'identical'];

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function outcomeOf({ base, head, regions, readings }) {
  if (base === undefined || head === undefined) return head === undefined ? 'base only' : 'head only';
  if (readings.length > 0 || regions.some(({ unstable }) => !unstable)) return 'changed';
  return regions.length > 0 ? 'unstable' : 'identical';
}

const screens = run.screens
  .map((screen) => ({ ...screen, outcome: outcomeOf(screen) }))
  .sort((one, other) => ORDER.indexOf(one.outcome) - ORDER.indexOf(other.outcome) || !other.state - !one.state);
const view = { index: 0, mode: 'sides' };

/** A PNG states its width and height in bytes 16 to 23. */
function sizeOf(picture) {
  const header = new DataView(
    Uint8Array.from(atob(run.pictures[picture].slice(0, 32)), (byte) => byte.charCodeAt(0)).buffer,
  );
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

/** Where parts were pushed, the differing pixels would cover them all, and hide the part that did it. */
function marksOf({ regions, parts, pushes }) {
  const marks = regions.map((one) => ({
    ...one,
    kind: one.unstable ? 'unstable' : '',
    title: one.elements.join(', '),
  }));
  if (pushes.length === 0) return marks;
  return [
    ...pushes.map((title, at) => ({ ...parts.pushed[at], kind: 'pushed', title })),
    ...parts.changed.map((one) => ({ ...one, kind: 'part', title: one.name })),
    ...marks.filter(({ unstable }) => unstable),
  ];
}

/** Both sides are drawn on canvases of the same size, so that a point on one is the same point on the other. */
function canvas(screen, sides) {
  const sizes = [screen.base, screen.head].filter((picture) => picture !== undefined).map(sizeOf);
  const [width, height] = ['width', 'height'].map((key) => Math.max(...sizes.map((size) => size[key])));
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const images = sides.map((side) => {
    const src = `data:image/png;base64,${run.pictures[screen[side]]}`;
    const style = `width: ${share(sizeOf(screen[side]).width, width)}`;
    return make('img', { src, style, alt: `The ${side} after ${stepOf(screen)}`, draggable: false });
  });
  const regions = (byId('outline').checked ? marksOf(screen) : []).map((region) =>
    make('span', {
      className: `region ${region.kind}`,
      title: region.title,
      style: `left: ${share(region.x, width)}; top: ${share(region.y, height)}; width: ${share(region.width, width)}; height: ${share(region.height, height)}`,
    }),
  );
  const style = `aspect-ratio: ${width} / ${height}; max-width: ${width}px`;
  return make('div', { className: 'canvas', style }, ...images, ...regions);
}

function figure(screen, side) {
  const missing = make(
    'p',
    { className: 'missing' },
    `The ${side} has no picture of this ${screen.state ? 'state' : 'step'}.`,
  );
  const caption = make('figcaption', {}, side === 'base' ? 'Base' : 'Head');
  return make('figure', {}, caption, screen[side] === undefined ? missing : canvas(screen, [side]));
}

const nameOf = ({ flow, viewport }) => (viewport === 'default' ? flow : `${flow} @${viewport}`);
const stepOf = ({ step, label, state }) => `${step ? `${step}. ` : ''}${label}${state ? `, ${state}` : ''}`;
const pill = (text, className = text) => make('span', { className: `pill ${className}` }, text);

function blend(amount = byId('amount').value) {
  byId('amount').value = amount;
  byId('stage').style.setProperty('--amount', `${byId('amount').value}%`);
}

const entries = () => [...byId('steps').children, ...byId('files').children];
const LINE_STATES = [
  ['unseen', 'idle', 'not seen'],
  ['unexercised', 'idle', 'never ran'],
  ['unmeasured', 'unknown', 'unmeasured'],
  ['executed', 'ran', 'ran'],
];
/** A line that was not seen is in one of the other lists too. */
function linesIn(file, list) {
  const unseen = file.unseen?.lines ?? [];
  return list === 'unseen' ? unseen : file[list].filter((line) => !unseen.includes(line));
}
const tallyOf = (files) =>
  LINE_STATES.map(([list, , words]) => [files.reduce((sum, file) => sum + linesIn(file, list).length, 0), words])
    .flatMap(([count, words]) => (count ? `${count} ${words}` : []))
    .join(' · ');

function showFile(file) {
  const states = new Map(LINE_STATES.flatMap(([list, ...state]) => linesIn(file, list).map((line) => [line, state])));
  const row = ({ mark, number, text }) => {
    const [className = '', words = ''] = (mark !== '-' && states.get(number)) || [mark === '-' ? 'removed' : ''];
    const cells = [mark === '-' ? '' : number, mark, make('code', {}, text), words];
    return make('tr', { className }, ...cells.map((cell) => make('td', {}, cell)));
  };
  const hunks = file.hunks.map((lines) => make('tbody', {}, ...lines.map(row)));
  byId('title').textContent = `${file.file} · ${tallyOf([file])}`;
  byId('readings').replaceChildren(...(file.reason ? [make('li', {}, `Unmeasured: ${file.reason}`)] : []));
  byId('code').replaceChildren(
    hunks.length ? make('table', {}, ...hunks) : make('p', { className: 'missing' }, 'The diff is too large to show.'),
  );
}

function show(change) {
  Object.assign(view, change);
  const file = run.files[view.index - screens.length];
  for (const [index, item] of entries().entries()) item.firstChild.ariaCurrent = String(index === view.index);
  document.querySelector('main').className = file ? 'code' : '';
  if (file) return showFile(file);
  const screen = screens[view.index];
  const mode = screen.outcome.endsWith('only') ? 'sides' : view.mode;
  const under = (unstable) => [
    ...new Set(screen.regions.filter((one) => one.unstable === unstable).flatMap((one) => one.elements)),
  ];
  const named = (title, names) => (names.length ? [`${title} ${names.slice(0, 8).join(', ')}`] : []);
  const changed = screen.parts ? [...new Set(screen.parts.changed.map(({ name }) => name))] : under(false);
  const readings = [
    ...screen.readings,
    ...named('pixels of', changed),
    ...screen.pushes,
    ...named('unstable:', under(true)),
  ];

  byId('title').textContent = `${nameOf(screen)} · ${stepOf(screen)}`;
  byId('readings').replaceChildren(...readings.map((text) => make('li', {}, text)));
  byId('blend').hidden = mode === 'sides';
  byId('stage').className = mode;
  byId('stage').replaceChildren(
    ...(mode === 'sides' ? [figure(screen, 'base'), figure(screen, 'head')] : [canvas(screen, ['base', 'head'])]),
  );
  for (const button of byId('modes').children) button.ariaPressed = String(button.value === mode);
  blend();
}

function move(by) {
  show({ index: Math.min(entries().length - 1, Math.max(0, view.index + by)) });
  entries()[view.index].scrollIntoView({ block: 'nearest' });
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  ArrowLeft: () => blend(byId('amount').valueAsNumber - 10),
  ArrowRight: () => blend(byId('amount').valueAsNumber + 10),
  r: () => byId('outline').click(),
  ...Object.fromEntries(MODES.map((mode, index) => [index + 1, () => show({ mode })])),
};

document.addEventListener('keydown', (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
for (const type of ['pointerdown', 'pointermove']) {
  byId('stage').addEventListener(type, ({ buttons, clientX }) => {
    const { left, width } = byId('stage').firstChild.getBoundingClientRect();
    if (buttons && view.mode === 'slider') blend((100 * (clientX - left)) / width);
  });
}
byId('amount').addEventListener('input', () => blend());
byId('outline').addEventListener('change', () => show());
for (const button of byId('modes').children) button.addEventListener('click', () => show({ mode: button.value }));

const counts = ORDER.map((outcome) => [screens.filter((screen) => screen.outcome === outcome).length, outcome]);
byId('tally').textContent = counts.flatMap(([count, outcome]) => (count ? `${count} ${outcome}` : [])).join(' · ');
byId('verdict').replaceWith(pill(run.verdict));
byId('task').textContent = `${run.task} · ${run.id}`;
byId('findings').append(
  ...run.findings
    .filter(({ code, blocking, accepted }) => accepted || (blocking && (code !== 'changed' || !run.changes.length)))
    .map(({ blocking, flow, summary, causes }) => {
      const label = blocking ? pill(flow ?? 'failed', 'failed') : pill('accepted', 'passed');
      return make(
        'li',
        {},
        label,
        summary,
        ...causes.map((cause) => make('p', { className: 'cause' }, `Cause: ${cause}`)),
      );
    }),
  ...run.defects.map(({ message, hint }) =>
    make('li', {}, pill('unverified'), message, make('p', { className: 'cause' }, hint)),
  ),
);
const pictureOf = ({ cells: [cell], picture }) =>
  screens.findIndex(
    ({ flow, viewport, step, state }) =>
      flow === cell.flow && viewport === cell.viewport && step === picture?.step && state === picture.state,
  );
byId('changes').append(
  ...run.changes.map((change) => {
    const index = pictureOf(change);
    const open = index < 0 ? [] : [make('button', { type: 'button', onclick: () => show({ index }) }, 'Show')];
    return make('li', {}, make('div', {}, change.summary, make('p', { className: 'cause' }, change.line)), ...open);
  }),
);
byId('steps').append(
  ...screens.map((screen, index) => {
    const parts = [
      make('b', {}, nameOf(screen)),
      pill(screen.outcome),
      make('small', {}, stepOf({ ...screen, state: '' })),
    ];
    if (screen.state) parts.push(make('small', { className: 'state' }, screen.state));
    return make('li', {}, make('button', { type: 'button', onclick: () => show({ index }) }, ...parts));
  }),
);
byId('coverage').textContent = run.files.length ? `Changed lines: ${tallyOf(run.files)}` : '';
byId('files').append(
  ...run.files.map((file, at) => {
    const [, className, words] = LINE_STATES.find(([list]) => linesIn(file, list).length > 0);
    const button = { type: 'button', title: file.file, onclick: () => show({ index: screens.length + at }) };
    return make('li', {}, make('button', button, make('b', {}, file.file), pill(words, className)));
  }),
);
show({ index: Math.max(0, run.changes.length ? pictureOf(run.changes[0]) : 0) });
