// Which folder of src/ may import which. The linter's rules in biome.layers.json are generated from this.
import fs from 'node:fs';

const STAGES = ['config', 'browser', 'store', 'app', 'compare', 'ai'];
const BASE = ['core', 'host'];
const PIPELINE = [...BASE, ...STAGES, 'report', 'pipeline'];

/** A folder that has no line here is an entrance, and may import anything. */
const MAY_IMPORT = {
  core: [],
  host: ['core'],
  ...Object.fromEntries(STAGES.map((stage) => [stage, BASE])),
  report: [...BASE, 'config', 'store'],
  pipeline: PIPELINE,
  queue: PIPELINE,
  repair: PIPELINE,
  operations: [...PIPELINE, 'queue', 'repair'],
};

export function layerRules() {
  const folders = fs.readdirSync('src').filter((name) => !name.includes('.'));
  const overrides = Object.entries(MAY_IMPORT).map(([layer, allowed]) => {
    const others = folders.filter((name) => name !== layer && !allowed.includes(name)).sort();
    const group = [...others.map((name) => `**/${name}/**`), ...(layer === 'core' ? ['node:*'] : [])];
    const patterns = [{ group, message: 'Imports point one way: see scripts/layers.js.' }];
    const style = { noProcessEnv: 'error', noRestrictedImports: { level: 'error', options: { patterns } } };
    return { includes: [`src/${layer}/**`], linter: { rules: { style, suspicious: { noConsole: 'error' } } } };
  });
  return `{ "overrides": [\n${overrides.map((one) => JSON.stringify(one)).join(',\n')}\n] }\n`;
}
