const inJson = (text) => JSON.stringify(text).slice(1, -1);
export const ENCODINGS = {
  plain: (text) => text,
  url: encodeURIComponent,
  urlTwice: (text) => encodeURIComponent(encodeURIComponent(text)),
  form: (text) => new URLSearchParams({ v: text }).toString().slice(2),
  json: inJson,
  jsonTwice: (text) => inJson(inJson(text)),
  jsonInUrl: (text) => encodeURIComponent(inJson(text)),
  html: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;'),
  escaped: globalThis.escape,
  hex: (text) => Buffer.from(text).toString('hex'),
};
/** The part of a base64 text that the secret alone decides, after `offset` other bytes. */
export const base64Of = (text, offset) =>
  Buffer.from('?'.repeat(offset) + text)
    .toString('base64')
    .slice(4, -4);
