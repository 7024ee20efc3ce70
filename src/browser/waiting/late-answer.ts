/** Playwright throws this out of its own event loop when a call is answered just as its context closes. It harms nothing. */
export function isLateAnswer(error: unknown): boolean {
  return error instanceof Error && /^Object with guid \S+ was not bound in the connection/.test(error.message);
}
