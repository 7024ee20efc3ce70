/** The text of each mail that an app has sent since an instant (epoch ms), oldest first. */
export type MailReader = (since: number) => string[];

const LINK = /https?:\/\/[^\s"'<>)\]]+/g;
const CONFIRMS = /confirm|verif|activat|token|key=|code=|magic|invit|reset/i;
const ASIDE = /unsubscribe|w3\.org|\.(?:png|jpe?g|gif|svg|css)\b/i;

/** The link that a mail wants opened, as a route: mails often name the host that the app has in production. */
export function routeInMail(text: string): string | undefined {
  const links = (text.replaceAll('&amp;', '&').match(LINK) ?? []).filter(
    (one) => URL.canParse(one) && !ASIDE.test(one),
  );
  const link = links.find((one) => CONFIRMS.test(one)) ?? links.toSorted((one, other) => other.length - one.length)[0];
  return link?.replace(/[.,]$/, '').replace(/^https?:\/\/[^/?#]*\/*/, '/');
}

/** The one-time code in a mail. */
export function codeInMail(text: string): string | undefined {
  const words = text.replace(LINK, ' ').replace(/<style.*?<\/style>|<[^>]*>/gs, ' ');
  return (/(?:[Cc]ode|OTP|PIN)\b\D{0,60}?\b((?=[A-Z]*\d)[A-Z\d]{4,8})\b/.exec(words) ?? /\b(\d{6})\b/.exec(words))?.[1];
}
