// docs/codes.md, from the tables of finding and defect codes.
import { code, table } from '../src/config/agent-files/markdown.ts';
import { DEFECT_BLAMES, DEFECT_CODES } from '../src/core/defect-codes.ts';
import { FINDING_CODES, FINDING_KINDS } from '../src/core/finding-codes.ts';

function sections(groups, codes, groupKey) {
  return Object.entries(groups).flatMap(([group, { title, blame }]) => {
    const rows = Object.entries(codes)
      .filter(([, row]) => row[groupKey] === group)
      .map(([name, { meaning, remedy }]) => [code(name), meaning, remedy]);
    return [`### ${title}`, blame, table(['Code', 'Meaning', 'Remedy'], rows)];
  });
}

export function codesPage() {
  const blocks = [
    '<!-- Generated from src/core/*-codes.ts by `node scripts/generate.js`. Edit the source, not this file. -->',
    '# Codes',
    '```json\n{ "code": "new_error", "blocking": true, "flow": "cart", "summary": "New uncaught error: …" }\n```',
    'A [finding](#findings) is about the app, and one that blocks fails the run (exit 1). A [defect](#defects) says why\n' +
      'something could not be checked, and leaves the run unverified (exit 2) unless a finding blocks.',
    '## Findings',
    '`run` gives the code as `failures[].type`, and `verify` as `findings[].code`. The last three groups come only from\n' +
      '`verify`. There a failure is marked `preexisting` if the base has it too, and then a crawled route does not block.',
    ...sections(FINDING_KINDS, FINDING_CODES, 'kind'),
    '## Defects',
    "The code is in `defects[].code`, and the first one also in `error`. A defect's own `hint` is more exact than this page.",
    ...sections(DEFECT_BLAMES, DEFECT_CODES, 'blame'),
  ];
  return `${blocks.join('\n\n')}\n`;
}
