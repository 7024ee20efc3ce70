import type { FailureClass } from '../../core/change.ts';
import type { ProcessExit } from '../../host/supervised.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

/** These cause compiler errors of their own, so they are weighed first. */
const MACHINE_GAVE_OUT = anyOf(
  /\bE(?:NOSPC|NOMEM|MFILE|NFILE|DQUOT|ROFS)\b|[Nn]o space left on device|Read-only file system/,
  /heap out of memory|Cannot allocate memory|^MemoryError|^Killed$/,
  /Failed to fetch (?:font|.* from Google Fonts)|Cannot find native binding|Cannot find module '?@rollup\/rollup-/,
  /Node\.js version .* is required|requires Node\.js version|Node\.js v\S+ is not supported|ensurepip is not/,
);

const DOES_NOT_COMPILE = anyOf(
  /\berror TS\d+|\bType error:|\b(?:Syntax|Indentation|Tab|Compile|Compiler|Parse|Rollup)Error\b/,
  /Failed to compile|Module not found|Could not (?:resolve|load) ["'./]|[Ff]ailed to resolve (?:import|entry)/,
  /\[(?:UNRESOLVED_\w+|PARSE_ERROR|MISSING_EXPORT|UNLOADABLE_DEPENDENCY)\]|is not exported by|Transform failed/,
  /Unexpected (?:token|end of)|\bNG\d{4}\b|✘ \[ERROR\]|Turbopack build failed/,
  /\b(?:EJSONPARSE|ERESOLVE|ERR_PNPM_OUTDATED_LOCKFILE|YN0028)\b|can only install packages when your package\.json/,
  /lockfile needs to be updated|lockfile had changes, but lockfile is frozen/,
);

/** The machine has no say in a script of the project's that cannot be run: its path starts in the checkout. */
const OWN_SCRIPT = /(?!\S*(?:node_modules|venv|vendor)\/)(?:\.{1,2}|\w[\w.-]*)\/[^:\n]+?/.source;
const SCRIPT_DOES_NOT_RUN = new RegExp(
  `^\\S*(?:sh|env|make): (?:.*: )?['‘]?${OWN_SCRIPT}: (?:Permission denied|not found)$|spawn ${OWN_SCRIPT} EACCES`,
  'm',
);

const MACHINE_REFUSED = anyOf(
  /\bE(?:NOTFOUND|AI_AGAIN|CONNREFUSED|CONNRESET|TIMEDOUT|NETUNREACH|HOSTUNREACH|ADDRINUSE|ADDRNOTAVAIL)\b/,
  /\bE(?:ACCES|PERM|NOTCACHED|NEEDAUTH|40[13]|5\d\d)\b|[Pp]ermission denied|[Aa]ddress already in use|error code EBADENGINE/,
  /Could not resolve host|name resolution|Name or service not known|Network is unreachable|Connection refused/,
  /ERR_PNPM_(?:META_)?FETCH_(?!404)|ERR_PNPM_UNSUPPORTED_ENGINE|CERT_|UNABLE_TO_VERIFY|CERTIFICATE_VERIFY_FAILED/,
  /command not found|^\S*sh: .*: not found$|spawn \S+ ENOENT|externally-managed-environment/,
);

const CODE_THREW = anyOf(
  /\b(?:Type|Reference|Range|Name|Attribute|Import|ModuleNotFound|Value|ZeroDivision)Error\b/,
  /Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|Missing script|SystemCheckError/,
  /error during build|Build failed|Error occurred prerendering|^Traceback \(most recent call last\)/,
  /^\w*Error\b.*\n\s+at |^panic: |http: panic serving /,
);

/** A failure that the command got over says nothing of the one that ended it. */
const WARNING = /^\W*(?:npm |\w*)warn.*$/gim;
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;
const KILLED = 137;

/** Whose fault a failed command is, by its output alone. Other programs' failures reach us only as text. */
export function classifyFailure(output: string, exit?: ProcessExit): FailureClass {
  const text = output.replace(WARNING, '');
  if (exit?.signal === 'SIGKILL' || exit?.code === KILLED || MACHINE_GAVE_OUT.test(text)) return 'env';
  if (DOES_NOT_COMPILE.test(text) || SCRIPT_DOES_NOT_RUN.test(text)) return 'deliverable';
  if (exit?.code === NOT_EXECUTABLE || exit?.code === NOT_FOUND || MACHINE_REFUSED.test(text)) return 'env';
  return CODE_THREW.test(text) ? 'deliverable' : 'ambiguous';
}
