/** The stated limits of starting an app. */
export const LIMITS = {
  commandMs: {
    value: 600_000,
    about: 'Time for one install, build or seed command, in ms (`LOOKSEE_COMMAND_TIMEOUT_MS`). Then it is ended.',
  },
  commandLog: {
    value: 200_000,
    about: "Characters kept of a side's build log, and of its server log. The start is cut.",
  },
  installCacheBytes: {
    value: 5_000_000_000,
    about: 'Size of the cached installs, in bytes (`LOOKSEE_INSTALL_CACHE_BYTES`). The least recently used go first.',
  },
  universeIdleMs: {
    value: 900_000,
    about: 'Time that a universe lives without a request, in ms (`LOOKSEE_UNIVERSE_IDLE_MS`).',
  },
} as const;
