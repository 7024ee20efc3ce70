const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId('data').textContent);
const MODES = ['sides', 'slider', 'overlay'];
const ORDER = ['changed', 'head only', 'base only', 'unstable', 'identical'];

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function stateOf({ base, head, regions, readings }) {
  if (base === undefined || head === undefined) return head === undefined ? 'base only' : 'head only';
  if (readings.length > 0 || regions.some(({ unstable }) => !unstable)) return 'changed';
  return regions.length > 0 ? 'unstable' : 'identical';
}

const screens = run.screens
  .map((screen) => ({ ...screen, state: stateOf(screen) }))
  .sort((one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state));
const view = { index: 0, mode: 'sides' };

/** A PNG states its width and height in bytes 16 to 23. */
function sizeOf(picture) {
  const header = new DataView(
    Uint8Array.from(atob(run.pictures[picture].slice(0, 32)), (byte) => byte.charCodeAt(0)).buffer,
  );
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

/** Both sides are drawn on canvases of the same size, so that a point on one is the same point on the other. */
function canvas(screen, sides) {
  const sizes = [screen.base, screen.head].filter((picture) => picture !== undefined).map(sizeOf);
  const [width, height] = ['width', 'height'].map((key) => Math.max(...sizes.map((size) => size[key])));
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const images = sides.map((side) => {
    const src = `data:image/png;base64,${run.pictures[screen[side]]}`;
    const style = `width: ${share(sizeOf(screen[side]).width, width)}`;
    return make('img', { src, style, alt: `The ${side} after ${screen.label}`, draggable: false });
  });
  const regions = (byId('outline').checked ? screen.regions : []).map((region) =>
    make('span', {
      className: region.unstable ? 'region unstable' : 'region',
      title: region.elements.join(', '),
      style: `left: ${share(region.x, width)}; top: ${share(region.y, height)}; width: ${share(region.width, width)}; height: ${share(region.height, height)}`,
    }),
  );
  const style = `aspect-ratio: ${width} / ${height}; max-width: ${width}px`;
  return make('div', { className: 'canvas', style }, ...images, ...regions);
}

function figure(screen, side) {
  const missing = make('p', { className: 'missing' }, `The ${side} has no picture of this step.`);
  const caption = make('figcaption', {}, side === 'base' ? 'Base' : 'Head');
  return make('figure', {}, caption, screen[side] === undefined ? missing : canvas(screen, [side]));
}

const nameOf = ({ flow, viewport }) => (viewport === 'default' ? flow : `${flow} @${viewport}`);
const stepOf = ({ step, label }) => (step ? `${step}. ${label}` : label);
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
  const mode = screen.state.endsWith('only') ? 'sides' : view.mode;
  const under = (unstable) => [
    ...new Set(screen.regions.filter((one) => one.unstable === unstable).flatMap((one) => one.elements)),
  ];
  const named = (title, names) => (names.length ? [`${title} ${names.slice(0, 8).join(', ')}`] : []);
  const readings = [...screen.readings, ...named('pixels of', under(false)), ...named('unstable:', under(true))];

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

const counts = ORDER.map((state) => [screens.filter((screen) => screen.state === state).length, state]);
byId('tally').textContent = counts.flatMap(([count, state]) => (count ? `${count} ${state}` : [])).join(' · ');
byId('verdict').replaceWith(pill(run.verdict));
byId('task').textContent = `${run.task} · ${run.id}`;
byId('findings').append(
  ...run.findings
    .filter(({ blocking, accepted }) => blocking || accepted)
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
byId('steps').append(
  ...screens.map((screen, index) => {
    const parts = [make('b', {}, nameOf(screen)), pill(screen.state), make('small', {}, stepOf(screen))];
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
show();
