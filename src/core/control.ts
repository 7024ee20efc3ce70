import type { Step } from './steps.ts';

/** A function that the page has set to answer an event. */
export interface PageListener {
  type: string;
  /** Its code, as the browser has it. */
  code: string;
}

/** What a field's markup says about the values that it takes. */
export type FieldRules = Partial<
  Record<'pattern' | 'min' | 'max' | 'minlength' | 'maxlength' | 'accept' | 'placeholder' | 'autocomplete', string>
> & {
  /** Its name and id. */
  key: string;
  isRequired: boolean;
};

/** Something on a page that a person can act on. */
export interface Control {
  /** An input's type, `textarea`, `select` or `editable`; `link`; else `button`. */
  kind: string;
  role: string;
  name: string;
  selector: string;
  /** A selector by its place alone, which outlasts a new name. */
  position: string;
  /** Its id, classes and the like, by which code may know it. */
  words: string[];
  /** Its own, and those of the elements around it. */
  listeners: PageListener[];
  /** The same for the fields and buttons of one form, or of what looks like one. */
  form?: number;
  /** For a field: whether it is empty, unticked, or the first of radio buttons of which none is chosen. */
  isBlank?: boolean;
  rules?: FieldRules;
  /** Why the browser or the page has refused its value. */
  complaint?: string;
  /** The values that it offers. */
  values?: string[];
  /** What a person reads for each of them. */
  labels?: string[];
  /** For a button that sends a form: the path that this goes to. */
  sendsTo?: string;
  /** For what can be dragged: the selectors of the places that take it. */
  dropsOn?: string[];
  /** For a link: its address. */
  href?: string;
  /** It is hidden, and may show when the pointer is on this. */
  shownBy?: string;
  /** Only the keyboard can get to it. */
  isSizeless?: boolean;
  /** It waits for its form to be filled. */
  isDisabled?: boolean;
}

/** The controls that a page showed at the end of a flow. */
export interface PageControls {
  /** Without the origin. */
  route: string;
  controls: Control[];
  /** The routes of its links that only read, hidden ones too. */
  links: string[];
  /** Its lines, and those of the dialogs since the last input. */
  text: string[];
  /** The worst status among the page's own and those of what the last input sent. */
  status: number;
}

/** A page in the middle of a flow, for steps that depend on what it shows. */
export interface LivePage {
  /** Waits until it is at rest. Undefined if it is not the app's. */
  look(): Promise<PageControls | undefined>;
  /** Resolves to whether the step could be done. */
  play(step: Step): Promise<boolean>;
}

/** Goes on from where a flow's written steps end. */
export type Improviser = (page: LivePage) => Promise<void>;

/** Keeps a session within the app, and from changing data that matters. */
export interface WriteGuard {
  /** The ports, on the app's host, that may be written to. */
  writablePorts: string[];
  /** The labels of the flows that the user has asked for, which are left alone. */
  exempt?: string[];
}
