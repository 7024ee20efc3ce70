import type { HealCandidate } from '../../../core/healing.ts';
import { fieldType } from './controls.ts';
import { visibleLabel } from './examine.ts';
import { CONTROLS, elementFingerprint } from './naming.ts';
import { selectorsFor } from './outline.ts';
import { whyUnseen } from './sight.ts';
import { allElements } from './tree.ts';

const MOST_CANDIDATES = 1500;

/** The elements on show that a lost selector might have meant; none if there are too many to rule out a twin. */
export function healables(): (HealCandidate & { selectors: string[] })[] {
  const named = allElements(document.body ?? document).filter((one) =>
    one.matches(`${CONTROLS}, h1, h2, h3, [id], [data-testid], [role]`),
  );
  const rendered = named.filter((one) => one.checkVisibility() || one.matches('input'));
  if (rendered.length > MOST_CANDIDATES) return [];
  const shown = rendered.filter((one) => !whyUnseen(one) || one.matches('[type=file]') || visibleLabel(one));
  return shown.map((element) => {
    const fingerprint = elementFingerprint(element);
    return {
      fingerprint,
      handles: ['id', 'data-testid', 'name'].flatMap((name) => element.getAttribute(name) || []),
      fieldType: fieldType(element),
      isControl: element.matches(CONTROLS),
      selectors: selectorsFor(element, fingerprint.role, fingerprint.name),
    };
  });
}
