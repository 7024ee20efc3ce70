import type { StylePlace } from './touched.ts';

/** The pseudo-classes that are forced on elements, each with the words for it and the spellings that it stands for. */
const PSEUDO_STATES = {
  hover: { words: 'on hover', forces: ['hover'] },
  focus: { words: 'on focus', forces: ['focus', 'focus-visible', 'focus-within'] },
  active: { words: 'while pressed', forces: ['active'] },
  checked: { words: 'when checked', forces: ['checked'] },
  indeterminate: { words: 'when partly checked', forces: ['indeterminate'] },
  invalid: { words: 'when invalid', forces: ['invalid', 'user-invalid', 'out-of-range'] },
  valid: { words: 'when valid', forces: ['valid', 'user-valid'] },
  disabled: { words: 'when disabled', forces: ['disabled'] },
  target: { words: 'as the target of a link', forces: ['target'] },
} satisfies Record<string, { words: string; forces: string[] }>;

export type PseudoState = keyof typeof PSEUDO_STATES;

export const RIGHT_TO_LEFT = /\[dir=["']?rtl["']?\]|:dir\(rtl\)|\.rtl\b/g;

const SETTINGS = {
  dark: { words: 'in the dark scheme', asks: /prefers-color-scheme/ },
  print: { words: 'in print', asks: /@media.*\bprint\b/ },
  reducedMotion: { words: 'with reduced motion', asks: /prefers-reduced-motion/ },
  moreContrast: { words: 'with more contrast', asks: /prefers-contrast/ },
  forcedColours: { words: 'in forced colours', asks: /forced-colors/ },
  touch: { words: 'on a touch screen', asks: /\((?:any-)?(?:hover|pointer)\b/ },
  rightToLeft: { words: 'right to left', asks: RIGHT_TO_LEFT },
};

/** A way in which a visitor may meet a page, other than as the flow left it. */
export interface ScreenState extends Partial<Record<keyof typeof SETTINGS, boolean>> {
  width?: number;
  height?: number;
  containerWidth?: number;
  pseudo?: PseudoState;
  /** Which of the page's dialogs, popovers and folds is open, from 1. */
  popup?: number;
}

export const PHONE: ScreenState = { width: 390 };
const SIZES = { least: 120, most: 3840 };

export const forcedBy = (pseudo: PseudoState): string[] => PSEUDO_STATES[pseudo].forces;

/** Finds in a selector the pseudo-classes of some states, but not their negations, which hold at rest. */
export function pseudoPattern(states = Object.keys(PSEUDO_STATES) as PseudoState[]): RegExp {
  return new RegExp(String.raw`(?<!\\|:not\():(?:${states.flatMap(forcedBy).join('|')})(?![\w-])`, 'g');
}

/** Made once, since each of a page's rules is held against them. */
const PSEUDO_PATTERNS = (Object.keys(PSEUDO_STATES) as PseudoState[]).map((pseudo) => ({
  pseudo,
  pattern: pseudoPattern([pseudo]),
}));

/** How pages mark their root for a dark theme that the visitor chooses. */
export const DARK_MARK =
  /\.((?:theme-)?dark(?:-?(?:mode|theme))?)(?![\w\\-])|\[(data-[\w-]*(?:theme|mode|scheme))[*~]?=["']?dark["']?\]/gi;

/** The last whole size before each bound of a query, and the first after it. The one within the bound comes first. */
function sizesAround(query: string, axis: string): [within: number, beyond: number][] {
  const length = String.raw`([\d.]+)(px|r?em)`;
  const spelled = query
    .replace(new RegExp(String.raw`(min|max)-(?:device-)?(?:${axis})\s*:`, 'g'), (_, end) =>
      end === 'min' ? '# >=' : '# <=',
    )
    .replace(new RegExp(axis, 'g'), '#')
    .replace(
      new RegExp(String.raw`(${length})\s*([<>])(=?)\s*#`, 'g'),
      (_, size, ...[, , sign, equal]) => `# ${sign === '<' ? '>' : '<'}${equal} ${size} #`,
    );
  return [...spelled.matchAll(new RegExp(String.raw`#\s*([<>]=?)\s*${length}`, 'g'))].map(
    ([, sign = '', size, unit]) => {
      const pixels = Number(size) * (unit === 'px' ? 1 : 16);
      const below = sign === '<=' || sign === '>' ? Math.floor(pixels) : Math.ceil(pixels) - 1;
      return sign.startsWith('<') ? [below, below + 1] : [below + 1, below];
    },
  );
}

/** The states in which a style holds, and those just beyond its bounds. Without conditions that is the page at rest. */
export function statesAround({ selector, conditions }: StylePlace): Record<'within' | 'beyond', ScreenState[]> {
  const written = [...conditions, selector].join('\n');
  const shared: ScreenState = {};
  for (const [setting, { asks }] of Object.entries(SETTINGS))
    if (written.search(asks) >= 0) shared[setting as keyof typeof SETTINGS] = true;
  if (selector.search(DARK_MARK) >= 0) shared.dark = true;
  if (/orientation/.test(written)) shared.width = PHONE.width;
  const sized = conditions.flatMap((query) => {
    const across = query.startsWith('@container') ? 'containerWidth' : 'width';
    const pairs = [
      ...sizesAround(query, 'width|inline-size').map((sizes) => ({ key: across, sizes })),
      ...(across === 'width' ? sizesAround(query, 'height') : []).map((sizes) => ({ key: 'height', sizes })),
    ];
    return pairs.filter(({ sizes }) => sizes.every((size) => size >= SIZES.least && size <= SIZES.most));
  });
  const at = (side: number) => sized.map(({ key, sizes }): ScreenState => ({ ...shared, [key]: sizes[side] }));
  const pseudos = PSEUDO_PATTERNS.flatMap(({ pseudo, pattern }) => (selector.search(pattern) >= 0 ? pseudo : []));
  const withPseudos = (state: ScreenState) =>
    pseudos.length ? pseudos.map((pseudo) => ({ ...state, pseudo })) : state;
  return { within: (sized.length ? at(0) : [shared]).flatMap(withPseudos), beyond: at(1).flatMap(withPseudos) };
}

/** As in "at 390 px, on hover". It is empty for the page at rest. */
export function nameOfState(state: ScreenState): string {
  const { width, height, containerWidth, pseudo, popup } = state;
  return [
    width && `at ${width} px`,
    height && `at a height of ${height} px`,
    containerWidth && `in a container of ${containerWidth} px`,
    ...Object.entries(SETTINGS).map(([setting, { words }]) => state[setting as keyof typeof SETTINGS] && words),
    popup && `with pop-up ${popup} open`,
    pseudo && PSEUDO_STATES[pseudo].words,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Whether it can be made by styles alone, so that no script hears of it and a flow can go on afterwards. */
export const isQuiet = (state: ScreenState): boolean =>
  Object.keys(state).every((key) => key === 'pseudo' || key === 'dark');
