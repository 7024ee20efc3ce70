import { commandList, type Runbook, type Service } from '../../core/runbook.ts';
import type { ProposedStep } from './gates.ts';

type OptionalStage = 'migrate' | 'seed' | 'build';

function listedSteps(runbook: Runbook, key: OptionalStage): Omit<ProposedStep, 'optional'>[] {
  const commands = commandList(runbook[key]);
  return commands.map((command, index) => ({ id: commands.length > 1 ? `${key} ${index + 1}` : key, command }));
}

/** All that a service runs, since all of it is approved with its step. */
function commandsOf({ cwd, install, build, cmd }: Service): string {
  return [cwd ? `(in ${cwd})` : [], [install ?? [], commandList(build), cmd].flat().join('; ')].flat().join(' ');
}

export function stepsOf(runbook: Runbook): ProposedStep[] {
  const order: OptionalStage[] = runbook.databases ? ['migrate', 'seed', 'build'] : ['build', 'migrate', 'seed'];
  const steps = [
    ...(runbook.install ? [{ id: 'install', command: runbook.install }] : []),
    ...order.flatMap((key) => listedSteps(runbook, key)),
    ...(runbook.services ?? []).map((service) => ({ id: `service ${service.name}`, command: commandsOf(service) })),
    { id: 'serve', command: runbook.serve.cmd },
  ];
  return steps.map((step) => ({ ...step, optional: step.id !== 'serve' }));
}

export function withOnlySteps(runbook: Runbook, ids: string[]): Runbook {
  const kept = (key: OptionalStage) => {
    const commands = listedSteps(runbook, key).flatMap(({ id, command }) => (ids.includes(id) ? command : []));
    if (commands.length === 0) return undefined;
    return Array.isArray(runbook[key]) || key === 'build' ? commands : runbook[key];
  };
  const isDropped = (name: string) =>
    runbook.services?.some((one) => one.name === name) && !ids.includes(`service ${name}`);
  const services = runbook.services
    ?.filter(({ name }) => !isDropped(name))
    .map((service) => ({ ...service, needs: service.needs?.filter((name) => !isDropped(name)) }));
  return {
    ...runbook,
    install: ids.includes('install') ? runbook.install : undefined,
    build: kept('build'),
    migrate: kept('migrate'),
    seed: kept('seed'),
    services: services?.length ? services : undefined,
  };
}
