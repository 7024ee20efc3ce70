import path from 'node:path';

/** Has PHP read the settings in a folder too, after those in `scanned`. An empty entry stands for PHP's own folder. */
export const withPhpSettings = (scanned: string | undefined, folder: string): string =>
  [scanned ?? '', folder].join(path.delimiter);
