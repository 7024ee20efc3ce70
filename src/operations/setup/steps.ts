import { commandList, type Runbook } from '../../core/runbook.ts';
import type { ProposedStep } from './gates.ts';

type Listed = 'migrate' | 'seed' | 'build';

function listedSteps(runbook: Runbook, key: Listed): Omit<ProposedStep, 'optional'>[] {
  const commands = commandList(runbook[key]);
  return commands.map((command, index) => ({ id: commands.length > 1 ? `${key} ${index + 1}` : key, command }));
}

export function stepsOf(runbook: Runbook): ProposedStep[] {
  const steps = [
    ...(runbook.install ? [{ id: 'install', command: runbook.install }] : []),
    ...(['build', 'migrate', 'seed'] as const).flatMap((key) => listedSteps(runbook, key)),
    ...(runbook.services ?? []).map(({ name, cmd }) => ({ id: `service ${name}`, command: cmd })),
    { id: 'serve', command: runbook.serve.cmd },
  ];
  return steps.map((step) => ({ ...step, optional: step.id !== 'serve' }));
}

export function withOnlySteps(runbook: Runbook, ids: string[]): Runbook {
  const kept = (key: Listed) => {
    const commands = listedSteps(runbook, key).flatMap(({ id, command }) => (ids.includes(id) ? command : []));
    if (commands.length === 0) return undefined;
    return Array.isArray(runbook[key]) || key === 'build' ? commands : runbook[key];
  };
  const services = runbook.services?.filter(({ name }) => ids.includes(`service ${name}`));
  return {
    ...runbook,
    install: ids.includes('install') ? runbook.install : undefined,
    build: kept('build'),
    migrate: kept('migrate'),
    seed: kept('seed'),
    services: services?.length ? services : undefined,
  };
}
