export const replace = ({ start, end }, text) => ({ start, end, text });
export const insert = (offset, text) => ({ start: offset, end: offset, text });

export function applyEdits(text, edits) {
  return edits
    .toSorted((one, other) => other.start - one.start)
    .reduce((edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end), text);
}

/** The words of a piece of text, each with its place. Entities, tags and a template's placeholders hold none. */
export function wordsOf({ start, value }) {
  return [...value.matchAll(/\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|&#?\w+;|<[^>]*>|\\.|[:#]\w+|([A-Za-z]{3,})/gs)]
    .filter(([, word]) => word)
    .map(({ 0: word, index }) => ({ start: start + index, end: start + index + word.length, value: word }));
}

/** Doubles the last letter of a word. */
export const misspell = (word) => insert(word.end, word.value.at(-1));

/** Misspells an address so that it still leads to the same origin. */
export function misspellPath(address) {
  const word = wordsOf({
    ...address,
    value: address.value.replace(/\.\w+(?=$|[#?])/, (end) => ' '.repeat(end.length)),
  });
  return word.length ? misspell(word.at(-1)) : insert(address.end, 'x');
}

export const isLocal = ({ value }) => !/^(?:[a-z]+:|\/\/|\{\{)/i.test(value);
