// Recognises the pages on which people sign in and up, and whether a page is that of someone who has.
import type { Control, PageControls } from '../../../core/control.ts';
import { nameWords } from '../../../core/names.ts';
import { fieldsOf, takesText } from '../forms/fill-form.ts';
import { fieldWords } from '../forms/sample-values.ts';
import { isSpellable } from '../reach/moves.ts';

const SIGN_IN =
  /\b(?:(?:log|sign) ?(?:in|on)|anmelden|einloggen|(?:se )?connecter|connexion|iniciar ses|entrar|accedi|inloggen)|войти|登录|ログイン/;
const SIGN_UP =
  /\b(?:sign ?up|regist|join|create (?:\w+ )?account|new account|get started|free trial|inscri|cadastr|cr[eéi]+[ae]r (?:una? )?(?:cuenta|conta|compte)|konto erstellen)|регистр|注册/;
const SIGN_OUT = /\b(?:(?:log|sign) ?(?:out|off)|abmelden|cerrar ses)|déconnexion|выйти|退出/;
const GOES_ON = /\b(?:continue|next|proceed)\b/;
/** "Last login" and "Login history" are shown to those who are in. */
const ABOUT_SIGN_INS =
  /\b(?:last|recent|failed) (?:log|sign) ?[io]n|\b(?:log|sign) ?[io]n(?:s| (?:history|activity|attempts?|logs?|settings|methods|count|date|time))\b/;
/** An account's own pages have forms with a password too. */
const STORES = /^(?:add|save|update|change|invite|reset|delete)\b/;
const NAMES_USER = /\be ?mail|user|login|account/;

const says = (pattern: RegExp, ...texts: (string | undefined)[]) => pattern.test(nameWords(texts.join(' ')).join(' '));
/** Unlike "Sign in with Google". */
const isOwnWayIn = ({ name }: Control): boolean => !/ with /i.test(name);
export const pathnameOf = (route: string): string => route.replace(/\?.*/, '');
export const isSignInRoute = (route: string): boolean => says(SIGN_IN, pathnameOf(route));

export interface AccountForm {
  fields: Control[];
  /** Those that take the user's name or address. */
  user?: Control;
  password?: Control;
  /** Absent where only Enter sends it. */
  button?: Control;
}

function formsOn({ controls: all }: PageControls, wanted: RegExp): AccountForm[] {
  const controls = all.filter(isSpellable);
  return [...new Set(controls.filter(takesText).map(({ form }) => form))].map((form) => {
    const fields = fieldsOf(controls, form);
    const texts = fields.filter((one) => takesText(one) && !/^(?:password|search)$/.test(one.kind));
    const buttons = controls.filter((one) => one.kind === 'button' && one.form === form);
    // Others, such as "Sign in with Google", come with the same words and are no submit button.
    const sending = buttons.filter(({ sendsTo }) => sendsTo !== undefined);
    const among = sending.length > 0 ? sending : buttons;
    const named = among.filter(({ name }) => says(wanted, name) || says(GOES_ON, name));
    return {
      fields,
      user: texts.find((one) => one.kind === 'email' || NAMES_USER.test(fieldWords(one))) ?? texts[0],
      password: fields.find(({ kind }) => kind === 'password'),
      button: named.find(isOwnWayIn) ?? (form === undefined ? undefined : among.at(-1)),
    };
  });
}

const saysSignIn = ({ button, password }: AccountForm): boolean =>
  password?.rules?.autocomplete === 'current-password' ||
  says(SIGN_IN, button?.name, button?.sendsTo, ...(button?.words ?? []));

function makesAccount(form: AccountForm, route: string): boolean {
  const { fields, password, button } = form;
  if (!password) return false;
  if (says(SIGN_IN, button?.name) && !says(SIGN_UP, button?.name)) return false;
  const isRepeated = fields.filter(({ kind }) => kind === 'password').length > 1;
  // Some sign-ins call their password new, to keep the browser from filling it in.
  const isNew = password.rules?.autocomplete === 'new-password' && !isSignInRoute(route) && !saysSignIn(form);
  return isRepeated || isNew || says(SIGN_UP, button?.name, button?.sendsTo ?? pathnameOf(route));
}

export const signUpForm = (page: PageControls): AccountForm | undefined =>
  formsOn(page, SIGN_UP).find((form) => form.user && makesAccount(form, page.route));

const namesSignIn = ({ name, rules }: Control): boolean =>
  !rules && name.length < 30 && says(SIGN_IN, name) && !says(ABOUT_SIGN_INS, name);

/** A form that asks for a password, or for the user alone as the first of two steps. */
export function signInForm(page: PageControls): AccountForm | undefined {
  const forms = formsOn(page, SIGN_IN)
    .filter((form) => !makesAccount(form, page.route) && !says(STORES, form.button?.name))
    .sort((one, other) => Number(saysSignIn(other)) - Number(saysSignIn(one)));
  const count = ({ fields }: AccountForm) => fields.filter(takesText).length;
  const isFirstStep = (form: AccountForm) =>
    count(form) === 1 &&
    form.user &&
    (form.user.kind === 'email' || NAMES_USER.test(fieldWords(form.user))) &&
    [SIGN_IN, GOES_ON].some((words) => says(words, form.button?.name));
  return forms.find((form) => form.password && count(form) <= 3) ?? forms.find(isFirstStep);
}

/** Where a page offers signing in beside a form that says nothing of it, that form is for something else. */
export function sureSignInForm(page: PageControls): AccountForm | undefined {
  const form = signInForm(page);
  if (!form || saysSignIn(form) || isSignInRoute(page.route)) return form;
  const leadsElsewhere = (one: Control) =>
    namesSignIn(one) && isOwnWayIn(one) && pathnameOf(one.href ?? '') !== pathnameOf(page.route);
  return page.controls.some(leadsElsewhere) ? undefined : form;
}

const opener = (words: RegExp) => (page: PageControls) =>
  page.controls.find((one) => one.kind === 'button' && isSpellable(one) && says(words, one.name) && isOwnWayIn(one));

/** A button that may bring such a form onto the page. */
export const signInButton = opener(SIGN_IN);
export const signUpButton = opener(SIGN_UP);

export const signsOut = ({ name, href, sendsTo }: Control): boolean => says(SIGN_OUT, name, href, sendsTo);
export const offersSignOut = ({ controls }: PageControls): boolean => controls.some(signsOut);

export const offersSignIn = (page: PageControls): boolean => page.controls.some(namesSignIn) && !offersSignOut(page);

export const asksToSignIn = (page: PageControls): boolean =>
  page.status === 401 || (signInForm(page) !== undefined && !offersSignOut(page));
