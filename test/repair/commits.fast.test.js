import path from 'node:path';
import { expect, test } from 'vitest';
import { makeCommit } from '../../src/repair/commits.ts';
import { makeContext } from '../support/context.js';
import { fakePrograms } from '../support/files.js';
import { git } from '../support/git.js';
import { makeRepository } from '../support/starting.js';

test('a commit is signed where the repository asks for that', async () => {
  const folder = makeRepository({ 'page.txt': 'Hello' });
  const signer = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo made-up signature';
  git(folder, 'config', 'gpg.program', path.join(fakePrograms({ signer }), 'signer'));
  const isSigned = async (wish) => {
    git(folder, 'config', 'commit.gpgSign', wish);
    const commit = await makeCommit(makeContext(folder), { from: 'HEAD', message: 'Mend it' });
    return git(folder, 'cat-file', 'commit', commit).includes('made-up signature');
  };
  expect([await isSigned('true'), await isSigned('false')]).toEqual([true, false]);
});
