import { click, counts, lacks, open, press, shows, type } from './steps.js';

const add = (title) => [type('#new-todo', title), press('Enter')];

/** Each goes on where the one before it ended. */
const flows = [
  {
    id: 'add',
    steps: [open('/'), ...add('Buy milk'), ...add('Walk the dog')],
    assertions: [counts('#todo-list li', 2), shows('2 items left')],
  },
  {
    id: 'edit',
    steps: [{ action: 'double_click', text: 'Buy milk' }, type('.edit', 'Buy bread'), press('Enter')],
    assertions: [shows('Buy bread'), lacks('Buy milk')],
  },
  {
    id: 'filter',
    steps: [click('#todo-list li:first-child .toggle'), click('role=link[name="Active"]')],
    assertions: [shows('Walk the dog'), lacks('Buy bread'), shows('1 item left')],
  },
  { id: 'clear', steps: [click('#clear-completed')], assertions: [lacks('Clear completed'), shows('Walk the dog')] },
];

/** Plain scripts and a style sheet, served as files. */
export const todomvc = {
  name: 'todomvc',
  spec: 'todomvc@0.1.1',
  copy: { 'examples/vanillajs': '.' },
  sources: /^(?:index\.html|js\/.*\.js|bower_components\/todomvc-common\/base\.css)$/,
  withFlows: { flows },
};
