/** A function that the page has set to answer an event. */
export interface PageListener {
  type: string;
  /** Its code, as the browser has it. */
  code: string;
}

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
  /** For a field: whether it is empty, or a box that must be ticked. */
  isBlank?: boolean;
  /** The values that it offers, or the least that it takes. */
  values?: string[];
  /** For a link: its address. */
  href?: string;
  /** It is hidden, and may show when the pointer is on this. */
  shownBy?: string;
  /** It waits for its form to be filled. */
  isDisabled?: boolean;
}

/** The controls that a page showed at the end of a flow. */
export interface PageControls {
  /** Without the origin. */
  route: string;
  controls: Control[];
}

/** Keeps a session within the app, and from changing data that matters. */
export interface WriteGuard {
  /** The ports, on the app's host, that may be written to. */
  writablePorts: string[];
}
