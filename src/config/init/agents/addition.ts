/** What adding Looksee to one settings file comes to: its new text, or why it is left alone. */
export type SettingsAddition = { text: string } | { refusal: string };

/** `before` is undefined for a file that does not exist, and never has a byte order mark. */
export type AddToSettings = (before: string | undefined) => SettingsAddition;

export const OWN_SERVER = 'It already has another server named looksee.';
