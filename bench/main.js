// Times whole processes beside their peers. Arguments choose sections: `npm run bench -- login red`.
import os from 'node:os';
import { SECTIONS } from './sections.js';
import { Workspace } from './workspace.js';

const chosen = process.argv.slice(2);
const unknown = chosen.filter((name) => !(name in SECTIONS));
if (unknown.length) {
  console.error(`Unknown section: ${unknown.join(', ')}. There are: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

console.log(
  `${os.availableParallelism()} × ${os.cpus()[0].model}, Node ${process.version}, load ${os.loadavg()[0].toFixed(2)}`,
);
const workspace = await Workspace.create();
process.on('SIGINT', () => workspace.remove().then(() => process.exit(2)));
try {
  for (const name of chosen.length ? chosen : Object.keys(SECTIONS)) {
    console.log(`\n## ${name}`);
    await SECTIONS[name](workspace);
  }
} finally {
  await workspace.remove();
}
