export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const viewportBox = (): Box => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

export function overlap(one: Box, other: Box): Box {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

export function area({ left, top, right, bottom }: Box): number {
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

/** A single pixel is how text is hidden from all but screen readers. */
export const isEmpty = (box: Box): boolean => area(box) <= 1;

export function viewportCoverage(element: Element): number {
  return area(overlap(element.getBoundingClientRect(), viewportBox())) / area(viewportBox());
}

/** The middle, then four points towards the corners. */
export function samplePoints({ left, top, right, bottom }: Box): [x: number, y: number][] {
  const at = (across: number, down: number): [number, number] => [
    left + (right - left) * across,
    top + (bottom - top) * down,
  ];
  return [at(0.5, 0.5), at(0.15, 0.2), at(0.85, 0.2), at(0.15, 0.8), at(0.85, 0.8)];
}
