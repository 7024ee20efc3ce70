/** The kinds of field that take typed keys. */
export const TAKES_KEYS = /^(?:text|search|email|url|tel|password|number|textarea|editable)$/;
/** What a person types into these depends on the locale, so their value is set whole. */
export const TAKES_VALUE = /^(?:date|time|datetime-local|month|week|color|range)$/;
