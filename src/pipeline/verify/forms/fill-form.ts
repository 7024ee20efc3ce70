import type { Control, PageControls } from '../../../core/control.ts';
import type { Step } from '../../../core/steps.ts';
import { isAbout, isComplaint, mayBeAbout, revisedValue } from './complaints.ts';
import { fieldWords, sampleFile, sampleValue } from './sample-values.ts';

/** A step, with the control that it acts on. */
export interface ControlAction {
  step: Step;
  on?: Control;
}

/** A live page on which what is done is remembered. */
export interface RecordedPage {
  look(): Promise<PageControls | undefined>;
  /** Resolves to whether all of them could be done. */
  act(...actions: ControlAction[]): Promise<boolean>;
}

const MOST_CORRECTIONS = 4;
const CONSENT = /terms|agree|accept|consent|privacy|confirm/;

export const actOn = (on: Control, step: object): ControlAction => ({
  on,
  step: { ...step, selector: on.selector } as Step,
});

export const takesText = ({ rules, kind }: Control): boolean =>
  rules !== undefined && !/^(?:checkbox|radio|file|select)$/.test(kind);

export function fill(field: Control, value = sampleValue(field)): ControlAction {
  if (/^(?:checkbox|radio)$/.test(field.kind)) return actOn(field, { action: 'check' });
  if (field.kind === 'file') return actOn(field, { action: 'upload_file', file: sampleFile(field) });
  return actOn(field, { action: field.kind === 'select' ? 'select_option' : 'type', value });
}

export const fieldsOf = (controls: Control[], form: number | undefined): Control[] =>
  controls.filter((one) => one.rules && !one.isDisabled && one.form === form);

/** Whether a person would fill it in before sending the form. Most boxes are a choice, and stay as they are. */
export function wantsFilling(field: Control): boolean {
  const { isBlank, kind, rules, values } = field;
  if (kind === 'checkbox') return Boolean(isBlank && (rules?.isRequired || CONSENT.test(fieldWords(field))));
  return Boolean(isBlank) && (kind !== 'select' || Boolean(values?.length));
}

export const newLines = (before: PageControls, after: PageControls): string[] =>
  after.text.filter((line) => !before.text.includes(line));

const isSame = (one: Control, other: Control): boolean =>
  one.kind === other.kind && (one.rules?.key ? one.rules.key === other.rules?.key : one.selector === other.selector);

/** A sign-up may lead to the sign-in, which has the same fields and goes elsewhere. */
const hasSender = ({ controls }: PageControls, { on }: ControlAction): boolean =>
  on?.sendsTo === undefined || controls.some(({ sendsTo, name }) => sendsTo === on.sendsTo || name === on.name);

/** The value of each text field after what the page has said. All passwords stay alike, as one repeats the other. */
function revise(typed: Map<Control, string>, fields: Control[], said: string[]): Map<Control, string> {
  const unplaced = said.filter((line) => !fields.some((field) => isAbout(line, field)));
  const revised = [...typed].map(([field, value]): [Control, string] => {
    const { complaint } = fields.find((one) => isSame(one, field)) ?? {};
    const own = [...said.filter((line) => isAbout(line, field)), ...(complaint ? [complaint] : [])];
    const likely = unplaced.filter((line) => typed.size === 1 || mayBeAbout(line, field));
    return [field, revisedValue(value, own.length > 0 ? own : likely, field)];
  });
  const [, password] = revised.find(([{ kind }]) => kind === 'password') ?? [];
  return new Map(revised.map(([field, value]) => [field, field.kind === 'password' ? (password ?? value) : value]));
}

export interface SentForm {
  /** The page after the last try. */
  page?: PageControls;
  isRefused: boolean;
  typed: Map<Control, string>;
}

/**
 * Goes on from the actions that have `sent` a form on the page `before`: while the app refuses it and says enough to do
 * better, it corrects the values and sends it again.
 */
export async function correctForm(actor: RecordedPage, before: PageControls, sent: ControlAction[]): Promise<SentForm> {
  const sending = sent.at(-1) as ControlAction;
  const asked = fieldsOf(before.controls, sending.on?.form);
  let typed = new Map(sent.flatMap(({ step, on }) => (on && step.action === 'type' ? [[on, step.value ?? '']] : [])));
  const offered = new Set(sent.map(({ on }) => on?.selector));
  for (let corrections = 0; ; corrections++) {
    const page = await actor.look();
    const shown = page && hasSender(page, sending) ? page.controls : [];
    const fields = shown.filter((one) => one.rules && asked.some((other) => isSame(one, other)));
    const said = page ? newLines(before, page).filter(isComplaint) : [];
    const objects = said.length > 0 || fields.some(({ complaint, isBlank }) => complaint && !isBlank);
    const isRefused = (page?.status ?? 0) >= 400 || (fields.length > 0 && objects);
    if (!isRefused || fields.length === 0 || corrections === MOST_CORRECTIONS) return { page, isRefused, typed };

    const [last, better] = [typed, revise(typed, fields, said)];
    const isBetter = [...better].some(([field, value]) => value !== last.get(field));
    // Only where no value is at fault may it be a box that was left unticked.
    const unoffered = isBetter ? [] : fields.filter(({ isBlank, selector }) => isBlank && !offered.has(selector));
    if (!isBetter && unoffered.length === 0) return { page, isRefused, typed };
    const refill = fields.flatMap((field) => {
      const [first, value] = [...better].find(([one]) => isSame(one, field)) ?? [];
      if (first) return field.isBlank || value !== last.get(first) ? fill(field, value) : [];
      return field.isBlank && (offered.has(field.selector) || unoffered.includes(field)) ? fill(field) : [];
    });
    for (const { selector } of unoffered) offered.add(selector);
    typed = better;
    await actor.act(...refill, sending);
  }
}
