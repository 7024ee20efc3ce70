// A build reads its settings before any code is counted.
import type { FileCoverage } from '../../core/coverage.ts';
import { isBuildSetting } from '../coverage/file-kinds.ts';
import { asUnmeasured } from '../coverage/line-verdicts.ts';
import { type ChangedUnit, unitText } from './units.ts';

const REQUEST = /\breq(?:uest)?\b/;

function isInHandler(unit: ChangedUnit): boolean {
  const { source } = unit.changed;
  for (let region = source.regionAt(unit.start); region; region = source.parentOf(region))
    if (region.kind === 'function' && REQUEST.test(source.bare.slice(region.start, region.body))) return true;
  return unit.kind === 'function' && REQUEST.test(unitText(unit));
}

/** The build has not run a handler that the settings give its development server. */
export const isReadByBuild = (unit: ChangedUnit): boolean =>
  isBuildSetting(unit.changed.source.file) && !isInHandler(unit);

/** For the result alone: until then such lines stay open, so that the routes which they name are tried. */
export function withSettingsUnmeasured(files: FileCoverage[], units: ChangedUnit[]): FileCoverage[] {
  const settings = units.filter(isReadByBuild);
  return files.map((one) => {
    const lines = settings.flatMap(({ changed, lines }) => (changed.source.file === one.file ? lines : []));
    return asUnmeasured(one, new Set(lines), 'The build reads it, which is not counted.');
  });
}
