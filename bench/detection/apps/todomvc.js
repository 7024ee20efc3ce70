import { click, counts, lacks, open, press, shows, type } from './steps.js';

const add = (title) => [type('#new-todo', title), press('Enter')];
const twoTodos = [open('/'), ...add('Buy milk'), ...add('Walk the dog')];
const firstDone = [...twoTodos, click('#todo-list li:first-child .toggle')];

const flows = [
  { id: 'add', steps: twoTodos, assertions: [counts('#todo-list li', 2), shows('2 items left')] },
  {
    id: 'filter',
    steps: [...firstDone, click('role=link[name="Active"]')],
    assertions: [shows('Walk the dog'), lacks('Buy milk'), shows('1 item left')],
  },
  {
    id: 'edit',
    steps: [...twoTodos, { action: 'double_click', text: 'Buy milk' }, type('.edit', 'Buy bread'), press('Enter')],
    assertions: [shows('Buy bread'), lacks('Buy milk')],
  },
  { id: 'clear', steps: [...firstDone, click('#clear-completed')], assertions: [counts('#todo-list li', 1)] },
];

/** Plain scripts and a style sheet, served as files. */
export const todomvc = {
  name: 'todomvc',
  spec: 'todomvc@0.1.1',
  copy: { 'examples/vanillajs': '.' },
  sources: /^(?:index\.html|js\/.*\.js|bower_components\/todomvc-common\/base\.css)$/,
  withFlows: { parallel: true, flows },
};
