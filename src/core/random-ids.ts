/** UUIDs, MongoDB's ids, hashes, CUIDs and ULIDs. */
const RANDOM_ID =
  /(?<![A-Za-z\d])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{20,}|c(?=[a-z]*\d)[\da-z]{24}|0[\dA-HJKMNP-TV-Z]{25})(?![A-Za-z\d])/g;

/** Such an id is another each time that the data is made. */
export const hasRandomId = (text: string): boolean => text.search(RANDOM_ID) >= 0;

export const withoutRandomIds = (text: string): string => text.replace(RANDOM_ID, ':id');

/** The same for every item of a list, whether those are numbered or have random ids. */
export const withoutNumbers = (text: string): string => withoutRandomIds(text).replace(/\d+/g, '0');
