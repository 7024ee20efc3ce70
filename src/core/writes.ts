// The one rule for what may change an app's data: by a control's words, by an address, and by a request.
import { nameWords } from './names.ts';

const wholeWords = (...lists: string[]) => new RegExp(`(?:^| )(?:${lists.join('|')})(?: |$)`, 'u');

/** These act at once, wherever they stand. */
const ACTS = wholeWords(
  '(?:delete|remove|destroy|clear|reset)(?:all|item|user|cart|data|db)?|del|erase|purge|wipe|flush|truncate|discard|^drop',
  '(?:log|sign) ?(?:out|off)|(?:end|kill|close|terminate) sessions?|sessions? (?:end|kill|close|terminate)',
  'empty (?:cart|basket|trash|bin)|(?:cart|basket|trash|bin) empty|add to (?:cart|basket)|mark (?:all )?(?:as )?(?:un)?read',
  'revoke|unsubscribe|cancel|(?:de)?activate|(?:en|dis)able|(?:un)?ban|approve|reject|toggle|(?:up|down)vote|unpublish',
  'refund|restart|reboot|shutdown|reseed',
  'löschen|entfernen|abmelden|supprimer|déconnexion|eliminar|borrar|excluir|elimina|verwijderen|удалить|выйти|删除|削除',
);
/** An address with one of these is most often that of a form, unless it says what to act on. */
const ACTS_ON_SOMETHING = wholeWords(
  'add|create|insert|update|save|set|send|submit|pay|buy|vote|(?:un)?like|(?:un)?follow|subscribe|publish|restore',
  'move|rename|duplicate|assign|accept|decline|confirm|complete|mark|increment|decrement|seed|migrate|import|sync',
  '(?:un)?b?lock|suspend|promote|demote|kick',
);
/** On a button these are verbs or answers, though in an address they are nouns. */
const ACTS_ON_A_BUTTON = wholeWords('yes|ok|okay|proceed|apply|archive|post|order|book|checkout|done|trash|invite|run');
const FORM_FOR_A_PASSWORD = /reset[ /](?:\w+ )?password|password[ /]reset/g;
const BIN_ICON = /^[×✕✖x]$|🗑/iu;
/** With more words it is a title, in which only the first can be a command. */
const MOST_WORDS = 3;

const ASSET =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|s?css|map|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|wasm|mp[34])$/i;
/** Their values say what to show, or where to go afterwards. */
const SHOWING_KEY = /^(?:q|s|query|search|term|filter|sort|status|tab|tag|next|from|(?:redirect|return|callback).*)$/i;
const GRAPHQL_DOCUMENT = /^\s*(?:(?:query|fragment|subscription)\b[^{]*)?\{\s*[\w.]/;
const GRAPHQL_MUTATION = /(?:^|\})[\s,]*mutation\b/;

function says(verbs: RegExp, text: string): boolean {
  const words = nameWords(text);
  const command = words.length > MOST_WORDS ? words.slice(0, 2) : words;
  const found = verbs.exec(command.join(' ').replace(FORM_FOR_A_PASSWORD, ''));
  return found !== null && (words.length <= MOST_WORDS || found.index === 0);
}

function partsOf(address: string): { parts: string[]; namesSomething: boolean } {
  const { pathname, searchParams, hash } = new URL(address, 'http://app');
  if (ASSET.test(pathname)) return { parts: [], namesSomething: false };
  const segments = `${pathname}/${hash}`.replace(FORM_FOR_A_PASSWORD, '').split(/[/?&]/).filter(Boolean);
  const query = [...searchParams].filter(([key]) => !SHOWING_KEY.test(key));
  const pairs = segments.slice(1).map((segment, index) => `${segments[index]} ${segment}`);
  return {
    parts: [
      ...segments.map((one) => one.replace(/\.\w+$/, '')),
      ...pairs.filter((one) => /^\w+ \w+$/.test(one)),
      ...query.flat(),
    ],
    namesSomething: query.length > 0 || segments.some((segment) => /^\d+$|^[\da-f-]{24,}$/.test(segment)),
  };
}

/** Whether loading an address may write. `words` are those of the link that leads there. */
export function addressMayWrite(address: string, words = ''): boolean {
  if (!URL.canParse(address, 'http://app')) return true;
  const { parts, namesSomething } = partsOf(address);
  const isCommand = (text: string) => says(ACTS, text) || (namesSomething && says(ACTS_ON_SOMETHING, text));
  return [...parts, words].some(isCommand) || (namesSomething && BIN_ICON.test(words.trim()));
}

/** Whether a link says that it deletes, signs out or the like, and not only that it leads to a form. */
export const actsAtOnce = (words: string, address: string): boolean =>
  BIN_ICON.test(words.trim()) ||
  !URL.canParse(address, 'http://app') ||
  [...partsOf(address).parts, words].some((text) => says(ACTS, text));

/** Whether a button may write, whatever it then sends. */
export function buttonMayWrite(words: string): boolean {
  const all = nameWords(words).join(' ');
  return BIN_ICON.test(words.trim()) || [ACTS, ACTS_ON_SOMETHING, ACTS_ON_A_BUTTON].some((verbs) => verbs.test(all));
}

function graphqlTexts(body: string): unknown[] {
  try {
    return [JSON.parse(body)].flat().map((operation) => operation?.query);
  } catch {
    return [body];
  }
}

const withoutProse = (document: string): string => document.replace(/""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*/gs, '');

export function isGraphqlQuery(body = ''): boolean {
  const texts = graphqlTexts(body).map((text) => (typeof text === 'string' ? withoutProse(text) : ''));
  return texts.length > 0 && texts.every((text) => GRAPHQL_DOCUMENT.test(text) && !GRAPHQL_MUTATION.test(text));
}

export function requestMayWrite(method: string, address: string, body?: string): boolean {
  if (!/^(?:GET|HEAD|OPTIONS)$/i.test(method)) return !(/^POST$/i.test(method) && isGraphqlQuery(body));
  if (addressMayWrite(address)) return true;
  return GRAPHQL_MUTATION.test(withoutProse(new URL(address, 'http://app').searchParams.get('query') ?? ''));
}

/** Whether an address is that of a script, a style sheet, a picture or the like. */
export const isAsset = (address: string): boolean => ASSET.test(address.replace(/[?#].*/, ''));
