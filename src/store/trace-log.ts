import { REDACTED, type Redactor } from '../host/redactor.ts';

/** The fields by which a trace's events name their kind, each other and their files. */
const EVENT_FIELD = /^(?:type|class|method|messageType|origin|browserName)$/;
const REFERENCE = /Id$|ref$|^_?(?:sha1|file)$|[sS]napshot(?:Name)?$/;
/** Parsed copies of an address, a body or a header, in which a secret with "&" or ";" stands in pieces. */
const PARSED_COPY = /^(?:queryString|params|cookies)$/;
/** Whatever these headers carry is a login, though the app issued it and no run could know it beforehand. */
const LOGIN_HEADER = /^(?:(?:set-)?cookie|(?:proxy-)?authorization)$/i;
const MAY_HAVE_LOGIN = /"(?:(?:set-)?cookie|(?:proxy-)?authorization|storageState)"/i;
const FIELD_NAME = /^(?:[A-Za-z_]+|_?sha1)$/;

function redactValue(value: unknown, key: string, depth: number, redactor: Redactor): unknown {
  if (typeof value === 'string') {
    return REFERENCE.test(key) || (depth === 1 && EVENT_FIELD.test(key)) ? value : redactor.redact(value);
  }
  // A page may log a PIN as a number.
  if (typeof value === 'number' && key === 'value' && redactor.redact(String(value)) === REDACTED) return REDACTED;
  if (Array.isArray(value) && PARSED_COPY.test(key)) return [];
  if (Array.isArray(value)) return value.map((item) => redactValue(item, '', depth + 1, redactor));
  if (typeof value !== 'object' || value === null) return value;
  if (key === 'storageState') return REDACTED;
  if ('name' in value && LOGIN_HEADER.test(String(value.name)) && 'value' in value)
    return { ...value, value: REDACTED };
  // A page's own attributes may have any name, those of the trace's fields included.
  const isPageData = key === '' && depth > 1;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      FIELD_NAME.test(name) ? name : redactor.redact(name),
      redactValue(field, isPageData || key === 'value' ? 'value' : name, depth + 1, redactor),
    ]),
  );
}

/** Redacts a trace's log of events, a JSON object a line. As mere text, a secret such as "1234" would break it. */
export function redactTraceLog(log: string, redactor: Redactor): string {
  const redactLine = (line: string) => {
    const redacted = redactor.redact(line);
    if (redacted === line && !MAY_HAVE_LOGIN.test(line)) return line;
    try {
      return JSON.stringify(redactValue(JSON.parse(line), '', 0, redactor));
    } catch {
      return redacted;
    }
  };
  return log.split('\n').map(redactLine).join('\n');
}
