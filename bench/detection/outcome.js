/** Findings that say what a person would see differently. `unstable` and the notes about the run do not. */
const VISIBLE = new Set([
  'changed',
  'clipped_text',
  'overlapping_text',
  'sideways_overflow',
  'broken_image',
  'blank_screen',
  'low_contrast',
  'route_added',
  'route_removed',
]);

/** The strongest thing that an answer of `verify --json` says against the change. */
export function outcomeOf({ verdict, findings = [], defects = [], coverage }) {
  if (verdict === 'failed') {
    // A flow that fails on the base too would fail whatever the change.
    return findings.some(({ blocking, preexisting }) => blocking && !preexisting) ? 'failed' : 'unverified';
  }
  const isUnseen = defects.length > 0 && defects.every(({ code }) => code === 'change_unseen');
  if (verdict !== 'passed' && !isUnseen) return 'unverified';
  if (findings.some(({ code }) => VISIBLE.has(code))) return 'changed';
  if (isUnseen) return 'unseen';
  if (coverage?.unexercised.length) return 'unexercised';
  return coverage?.unmeasured.length ? 'unmeasured' : 'silent';
}
