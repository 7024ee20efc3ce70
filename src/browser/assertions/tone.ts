// These words are English. They only ever tip a case that the page's behaviour leaves open.
const BAD_NEWS =
  /fail|error|wrong|could ?n.?t|can.?t|cannot|unable|declin|denied|reject|invalid|incorrect|expired|\bnot\b|try again|retry|unavailable|offline|sorry|oops|revert|rolled back|cancell?ed|required/i;
const GOOD_NEWS = /saved|success|done|added|sent|created|updated|deleted|removed|placed|confirmed|complete|thank/i;

export const isBadNews = (text: string): boolean => BAD_NEWS.test(text);
export const isGoodNews = (text: string): boolean => GOOD_NEWS.test(text) && !isBadNews(text);
