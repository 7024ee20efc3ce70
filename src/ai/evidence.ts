import { type ChangedRegion, intersects, type Rect } from '../core/comparison.ts';
import type { ModelEndpoint } from '../core/endpoint.ts';
import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import { cutTile, sizeOfPicture, tilesFor } from './images.ts';
import { type PromptPart, untrusted } from './prompt.ts';

export interface ScreenEvidence {
  /** How many steps were done by then. */
  step: number;
  /** Full paths. The base's is there only where it differs. */
  head: string;
  base?: string;
  regions: ChangedRegion[];
}

/** What one flow showed. It holds nothing that differs between two runs of the same code, such as a port or a time. */
export interface FlowEvidence {
  flow: string;
  viewport: string;
  steps: string[];
  screens: ScreenEvidence[];
  /** The address and text of the last screen. */
  url: string;
  text: string[];
  /** Absent where there is no base. */
  moved?: string[];
}

interface ScreenTile {
  flow: number;
  screen: ScreenEvidence;
  side: 'base' | 'head';
  box: Rect;
  rank: number;
}

const TEXT_LENGTH = 12_000;

/** Changed places come first, then each flow's last screen from the top, then the screens on the way. */
async function rankedTiles(flows: FlowEvidence[], protocol: ModelEndpoint['protocol']): Promise<ScreenTile[]> {
  const tiles: ScreenTile[] = [];
  for (const [flow, { screens }] of flows.entries()) {
    for (const [age, screen] of screens.toReversed().entries()) {
      for (const side of screen.base ? (['base', 'head'] as const) : (['head'] as const)) {
        const { width, height } = await sizeOfPicture(screen[side] as string);
        for (const [depth, box] of tilesFor(protocol, width, height).entries()) {
          const isChanged = screen.regions.some((region) => !region.unstable && intersects(region, box));
          if (side === 'head' || isChanged)
            tiles.push({ flow, screen, side, box, rank: age * 4 + (isChanged ? depth / 100 : depth) });
        }
      }
    }
  }
  return tiles.sort((one, other) => one.rank - other.rank);
}

/** The flows as parts of a prompt, within the limit on images. */
export async function presentEvidence(
  flows: FlowEvidence[],
  protocol: ModelEndpoint['protocol'],
): Promise<PromptPart[]> {
  const all = await rankedTiles(flows, protocol);
  const shown = all.slice(0, LIMITS.modelImages.value);
  const parts: PromptPart[] = [];
  for (const [index, { screens, text, ...about }] of flows.entries()) {
    const changedRegions = screens.flatMap(({ step, regions }) =>
      regions.slice(0, 8).map((region) => ({ step, ...region })),
    );
    const lastScreenText = clip(text.join('\n'), Math.max(300, TEXT_LENGTH / flows.length));
    parts.push(untrusted(`flow ${index + 1}`, { ...about, changedRegions: changedRegions.slice(-24), lastScreenText }));
    const own = shown
      .filter(({ flow }) => flow === index)
      .sort((one, other) => one.screen.step - other.screen.step || one.box.y - other.box.y);
    for (const { screen, side, box } of own) {
      const whose = side === 'base' ? 'BEFORE the change (base)' : 'as it is NOW (head)';
      parts.push(`Flow ${index + 1} after step ${screen.step}, ${whose}, from x=${box.x} y=${box.y}:`);
      parts.push({ png: await cutTile(screen[side] as string, box) });
    }
  }
  const leftOut = all.length - shown.length;
  return leftOut ? [...parts, `${leftOut} more parts of the screens are not shown. Assume nothing about them.`] : parts;
}
