// Screen pairs made by rule: the example shop as it is, and with one style rule added. The labels are model-labelled,
// and follow from the rule: each criterion gets faults that break it, and harmless changes that leave it true.
const SUBJECTS = [
  { selector: 'h1', criterion: "The shop's name can be read in full at the top of the page" },
  { selector: '#plants li:nth-child(2) .price', criterion: 'Every plant shows a price that can be read in full' },
  { selector: '#plants li:nth-child(3) h2', criterion: 'Every plant shows a name that can be read in full' },
  {
    selector: '#plants li:nth-child(1) button',
    criterion: 'Every plant has an add button whose label can be read in full',
  },
  { selector: '#submit', criterion: 'The sign-in form has a button whose label can be read in full' },
];

const RULES = [
  ['hidden', 'fail', 'visibility: hidden'],
  ['restyled', 'pass', 'border-radius: 20px; font-style: italic'],
  ['cut off', 'fail', 'width: 1.6em; padding-inline: 0; overflow: hidden; white-space: nowrap'],
  ['larger', 'pass', 'font-size: 1.1em; letter-spacing: 0.03em'],
  ['without contrast', 'fail', 'color: #fdfdfd; background: #fff'],
  ['recoloured', 'pass', 'color: #fff; background: #1d3f8f'],
  ['blurred', 'fail', 'filter: blur(7px)'],
  ['shifted', 'pass', 'translate: 4px 2px'],
];

export const PAIRS = SUBJECTS.flatMap(({ selector, criterion }) =>
  RULES.map(([change, label, style]) => {
    const declarations = style.split(';').map((declaration) => `${declaration} !important`);
    return { name: `${selector} ${change}`, criterion, label, css: `${selector} { ${declarations.join(';')} }` };
  }),
);
