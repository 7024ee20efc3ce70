let kept: [Storage, Record<string, string>][] = [];

/** A page may note that it was narrow, or scrolled, and the next flow must not find that. */
export function keepStorage(): null {
  try {
    kept = [localStorage, sessionStorage].map((storage) => [storage, { ...storage }]);
  } catch {
    // A sandboxed page has none.
  }
  return null;
}

export function restoreStorage(): null {
  for (const [storage, entries] of kept.splice(0)) {
    for (const key of Object.keys(storage)) if (!Object.hasOwn(entries, key)) storage.removeItem(key);
    for (const [key, value] of Object.entries(entries)) storage.setItem(key, value);
  }
  return null;
}
