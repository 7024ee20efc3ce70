// How Looksee and the processes of one side share a port map. `shims/python/sitecustomize.py` follows it too.
//
// The map is a folder of links, because making a link is one step that only one process can win:
// - `3000 -> 41234` or `5432 -> 127.0.0.1:41235`: where a public port really is;
// - `heard-41234 -> 3000`: a watched process listens at this real port, and asked for that number.

/** Holds the path of the folder. */
export const NETWORK_VARIABLE = 'LOOKSEE_NETWORK';

/** Is set for migrations and seeds, which must make up the same data on both sides. */
export const SEED_VARIABLE = 'LOOKSEE_SEED';

export const HEARD_PREFIX = 'heard-';
/** A file with the `NetworkRules`. */
export const RULES_FILE = 'rules.json';
/** Has a line for each address that was called, and is not known to be this side's own. */
export const CALLED_FILE = 'called';
/** Has a line for each that was refused because the side was sealed. */
export const REFUSED_FILE = 'refused';
/** From here on the system gives ports out by chance. */
export const FIRST_RANDOM_PORT = 32_768;

export interface NetworkRules {
  /** The real ports that Looksee gave out, at which a process listens unchanged. */
  given: number[];
  /** The ports of this machine that were somebody else's when it was last looked. */
  foreign: number[];
  /** Those of them that are out of bounds. */
  barred: number[];
  /** Whether every connection that leaves the side is refused. */
  isSealed: boolean;
  /** Patterns for the hosts from which tools fetch their parts, and for the sockets of somebody's databases. */
  toolHost: string;
  storeSocket: string;
  /** The side's mailbox, and the ports of mail servers. What would not reach such a server goes to the mailbox. */
  mail?: { port: number; usualPorts: number[] };
  /** While it is set, no program is started whose command line matches: its connections could not be seen. */
  barredProgram?: string;
}

export function parseTarget(target: string): { host?: string; port: number } {
  const [port, host] = target.split(':').reverse();
  return { host, port: Number(port) };
}
