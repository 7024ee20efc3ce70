import { isSecretName } from '../../config/variables.ts';
import type { Environment } from '../../core/context.ts';
import { Redactor } from '../../store/redactor.ts';

/** Shorter values of such names are settings, as in XDG_SESSION_TYPE=tty. */
const SHORTEST = 8;
/** The shell's name for its folder, which reads like a password's. */
const WORKING_FOLDER = 'PWD';

/** For text that no flow wrote, in which any secret of the environment may stand. */
export function environmentRedactor(env: Environment): Redactor {
  return new Redactor(
    Object.entries(env).flatMap(([name, value = '']) =>
      isSecretName(name) && name !== WORKING_FOLDER && value.length >= SHORTEST ? [value] : [],
    ),
  );
}
