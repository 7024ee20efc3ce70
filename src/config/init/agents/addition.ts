/** What adding Looksee to one settings file comes to: its new text, or why it is left alone. */
export type Addition = { text: string } | { refusal: string };

/** `before` is undefined for a file that does not exist, and never has a byte order mark. */
export type Add = (before: string | undefined) => Addition;

export const OWN_SERVER = 'It already has another server named looksee.';
