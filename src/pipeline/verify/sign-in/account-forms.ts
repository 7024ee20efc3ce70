// Fills in the forms by which people sign in and up.
import type { Control, PageControls } from '../../../core/control.ts';
import { isComplaint } from '../forms/complaints.ts';
import { actOn, correctForm, fill, newLines, type RecordedPage, takesText, wantsFilling } from '../forms/fill-form.ts';
import { fieldWords, sampleValue } from '../forms/sample-values.ts';
import type { Account } from './credentials.ts';
import {
  type AccountForm,
  asksToSignIn,
  offersSignIn,
  offersSignOut,
  signInButton,
  signInForm,
  signUpButton,
  signUpForm,
  sureSignInForm,
} from './recognise.ts';

/** Other than the samples that the search types, so that it can sign up too. */
const NEWCOMER = { email: 'visitor@example.com', name: 'visitor1' };
const SPEAKS_OF_MAIL = /\b(?:confirm|verif|activat|inbox|sent)|\byour e?-?mail/i;
const MAIL_MS = { promised: 5000, unsaid: 300 };

const wantsEmail = (field: Control): boolean =>
  field.kind === 'email' || (/\be ?mail/.test(fieldWords(field)) && !/user ?name/i.test(field.name));
const isUserName = (field: Control): boolean =>
  takesText(field) && /user ?name|^user\b|login|handle/.test(fieldWords(field));

const sending = ({ button, password, user }: AccountForm) =>
  button ? actOn(button, { action: 'click' }) : actOn((password ?? user) as Control, { action: 'press', key: 'Enter' });

async function opened(actor: RecordedPage, formOn: typeof signInForm, buttonOn: typeof signInButton) {
  const page = await actor.look();
  const button = page && !formOn(page) && buttonOn(page);
  return button && (await actor.act(actOn(button, { action: 'click' }))) ? actor.look() : page;
}

/** Whether sending a form on `formPage` has led to the page of someone who is signed in. */
function isSignedIn(formPage: PageControls, page: PageControls | undefined): page is PageControls {
  // Many frameworks send people on to a page that the app was meant to add.
  if (!page || (page.status >= 400 && page.status !== 404) || asksToSignIn(page)) return false;
  if (offersSignOut(page) && !offersSignOut(formPage)) return true;
  const said = newLines(formPage, page);
  const isRefusal = (line: string) =>
    isComplaint(line) && /passw|credential|user|e-?mail|log ?in|sign|account/i.test(line);
  const asksMore = page.controls.some((one) => takesText(one) && /code|otp|token/.test(fieldWords(one)));
  const welcomes = said.some((line) => /welcome|hello|success|(?:logged|signed) in/i.test(line));
  const hasNewLinks = page.links.some((link) => !formPage.links.includes(link));
  if (said.length < 8 && (asksMore || said.some(isRefusal))) return false;
  return !offersSignIn(page) || (welcomes && (hasNewLinks || page.route !== formPage.route));
}

export interface SignInOutcome {
  /** Where it led, if it worked. */
  landing?: PageControls;
  /** What the page said, if it did not. */
  said?: string;
}

/** Signs in on the current page, in one step or two. Undefined if the account does not fit the form. */
export async function signIn(
  actor: RecordedPage,
  { email, name, password }: Account,
): Promise<SignInOutcome | undefined> {
  let page = await opened(actor, sureSignInForm, signInButton);
  for (let step = 1; page && step <= 2; step++) {
    const [formPage, form] = [page, signInForm(page)];
    if (!form) return undefined;
    const asked = step === 1 || form.user?.isBlank ? form.user : undefined;
    const user =
      asked && (wantsEmail(asked) ? (email ?? (asked.kind === 'email' ? undefined : name)) : (name ?? email));
    if (asked && !user) return undefined;
    const typing = [asked && fill(asked, user), form.password && fill(form.password, password)];
    const rest = form.fields.filter((one) => !takesText(one) && wantsFilling(one)).map((one) => fill(one));
    await actor.act(...typing.filter((one) => one !== undefined), ...rest, sending(form));
    page = await actor.look();
    if (form.password && isSignedIn(formPage, page)) return { landing: page };
    if (form.password || !(page && signInForm(page)?.password))
      return { said: page && (newLines(formPage, page).find(isComplaint) ?? newLines(formPage, page)[0]) };
  }
  return undefined;
}

/** Follows the link in the mail that the app has sent, or types its code. */
async function confirm(actor: RecordedPage, page: PageControls, said: string[]): Promise<PageControls | undefined> {
  const isPromised = said.some((line) => SPEAKS_OF_MAIL.test(line));
  const step = { action: 'follow_mail', timeout: MAIL_MS[isPromised ? 'promised' : 'unsaid'] } as const;
  const code = page.controls.find((one) => takesText(one) && one.isBlank && /code|otp/.test(fieldWords(one)));
  if (code && isPromised) await actor.act(actOn(code, step), actOn(code, { action: 'press', key: 'Enter' }));
  else if (isPromised || !offersSignOut(page)) await actor.act({ step });
  const next = await actor.look();
  // A link that changed data by itself could be set off by a mail scanner, so some apps ask once more.
  const button =
    isPromised && next?.controls.find((one) => one.sendsTo && /^(?:confirm|verify|activate)/i.test(one.name));
  return button && (await actor.act(actOn(button, { action: 'click' }))) ? actor.look() : next;
}

/** Makes an account on the current page. Undefined if the app does not take it. */
export async function signUp(actor: RecordedPage): Promise<{ account: Account; landing?: PageControls } | undefined> {
  const formPage = await opened(actor, signUpForm, signUpButton);
  const form = formPage && signUpForm(formPage);
  if (!formPage || !form?.password) return undefined;
  const password = sampleValue(form.password);
  const valueFor = (field: Control) => {
    if (field.kind === 'password') return password;
    if (takesText(field) && wantsEmail(field)) return NEWCOMER.email;
    return isUserName(field) && !field.rules?.pattern ? NEWCOMER.name : undefined;
  };
  const sent = [...form.fields.filter(wantsFilling).map((field) => fill(field, valueFor(field))), sending(form)];
  await actor.act(...sent);
  const { page, isRefused, typed } = await correctForm(actor, formPage, sent);
  const hasMovedOn = page && (page.status === 404 || (page.status < 400 && signInForm(page) && !signUpForm(page)));
  if (!page || (isRefused && !hasMovedOn)) return undefined;
  const typedIn = (test: (field: Control) => boolean) => [...typed].find(([field]) => test(field))?.[1];
  const account = {
    email: typedIn(wantsEmail),
    name: typedIn(isUserName) ?? typedIn((field) => field === form.user && !wantsEmail(field)),
    password: typedIn(({ kind }) => kind === 'password') ?? password,
  };
  const last = await confirm(actor, page, newLines(formPage, page));
  return { account, landing: last && offersSignOut(last) ? last : undefined };
}
