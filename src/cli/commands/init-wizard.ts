import { confirm, intro, isCancel, text } from '@clack/prompts';
import { appAddress } from '../../config/address.ts';
import type { InitSettings } from '../../config/init/settings.ts';
import type { Context } from '../../core/context.ts';
import { DefectError, toDefect } from '../../core/defect.ts';
import { suggestedAddress } from '../../operations/init.ts';

interface WizardAnswers extends InitSettings {
  skipAgentFiles?: boolean;
}

async function answered<Value>(question: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const answer = await question;
  if (!isCancel(answer)) return answer as Exclude<Value, symbol>;
  throw new DefectError('interrupted', 'Set-up was cancelled, and nothing was written.', '--yes skips the questions.');
}

function addressProblem(typed: string | undefined): string | undefined {
  try {
    if (typed && !typed.includes('${')) appAddress(typed);
    return undefined;
  } catch (error) {
    return toDefect(error).hint;
  }
}

/** Asks for what the flags left open. */
export async function askSettings(given: WizardAnswers, context: Context): Promise<WizardAnswers> {
  const { signal } = context;
  const suggestion = await suggestedAddress(given, context);
  const answers: WizardAnswers = {};
  intro('Looksee');
  if (given.baseUrl === undefined) {
    const message = 'Where is the app served?';
    const typed = await answered(
      text({ message, placeholder: suggestion, defaultValue: suggestion, validate: addressProblem, signal }),
    );
    if (typed !== suggestion) answers.baseUrl = typed;
  }
  if (!given.skipAgentFiles) {
    const message = 'Add instructions for coding agents to AGENTS.md?';
    answers.skipAgentFiles = !(await answered(confirm({ message, signal })));
  }
  return answers;
}
