import { isDeepStrictEqual } from 'node:util';
import { locateProject, type Project } from '../../config/project.ts';
import { DefectError } from '../../core/defect.ts';
import { projectRedactor, redacting } from '../../pipeline/project-secrets.ts';
import type { Services } from '../../pipeline/services.ts';
import { type SetupResult, setupOperation } from '../setup.ts';
import type { SetupGates } from './gates.ts';
import { configName, writtenRunbook } from './save.ts';

function editedMeanwhile(project: Project): DefectError {
  const message = `The run-book in ${configName(project)} was edited during the set-up, so nothing was written.`;
  return new DefectError('setup_failed', message, 'Set up again to prove the run-book that is there now.');
}

/** Sets a project up. It shows no secret, and replaces only the run-book that it began with. */
export async function setUp(gates: SetupGates, input: { config?: string }, services: Services): Promise<SetupResult> {
  const project = await locateProject(services.cwd, input.config);
  const redactor = await projectRedactor(services, project);
  const atStart = await writtenRunbook(project);
  const operation = setupOperation({
    proposal: (proposal) => gates.proposal(redactor.redactData(proposal)),
    async review(review) {
      if (!(await gates.review(redactor.redactData(review)))) return false;
      if (!isDeepStrictEqual(await writtenRunbook(project), atStart)) throw editedMeanwhile(project);
      return true;
    },
  });
  return redacting(redactor, services, (quiet) => operation.call(input, quiet));
}
