import { expect, test } from 'vitest';
import { changedFile } from '../../src/compare/coverage/changed-file.ts';
import { isInUntakenBranch } from '../../src/compare/coverage/counted-lines.ts';

/** Each line starts with `+` if it ran, and `-` if not. The change is in the one that calls `save`. */
function isOnlyANote(file, marked) {
  const after = `${marked.map((line) => line.slice(1)).join('\n')}\n`;
  const { source } = changedFile({ file, before: after.replace('save', 'keep'), after });
  const counts = new Map(marked.flatMap((line, at) => (line[0] === ' ' ? [] : [[at + 1, line[0] === '+']])));
  return isInUntakenBranch(source, counts, after.indexOf('save'));
}

test.each([
  ['a plain case', true, 'a.php', [' <?php', '+$size = count($all);', "+if ($size == 'big') {", '-  save();', ' }']],
  ['a check for a blank', true, 'a.php', [' <?php', "+$to = $_POST['to'];", "+if ($to === '') {", '-  save();', ' }']],
  [
    'what a form picks',
    false,
    'a.php',
    [' <?php', "+$op = $_POST['op'];", "+if ($op === 'add') {", '-  save();', ' }'],
  ],
  [
    'what a form picks',
    false,
    'a.py',
    [' def view():', "+  job = request.form['job']", "+  if job == 'add':", '-    save()'],
  ],
  [
    'the rest of a branch that was left early',
    false,
    'a.php',
    [' <?php', '+if ($open) {', '+  if ($late) {', '+    exit;', '   }', '-  save();', ' }'],
  ],
  ['the same, on one line', false, 'a.php', [' <?php', '+if ($open) {', '+  if ($late) exit;', '-  save();', ' }']],
  [
    'the other branch beside one that returned',
    true,
    'a.py',
    [' def view():', '+  if late:', '+    return 1', '   else:', '-    save()'],
  ],
])('a line that did not run in %s is only a note: %s (%s)', (_, isNote, file, marked) => {
  expect(isOnlyANote(file, marked)).toBe(isNote);
});
