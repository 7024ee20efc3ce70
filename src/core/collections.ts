/** Undefined for an empty list or object, so that JSON leaves its key out. */
export const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;
