import type { Runbook } from '../../core/runbook.ts';
import type { ProposedStep } from './gates.ts';

const buildsOf = ({ build = [] }: Runbook): string[] => [build].flat();

export function stepsOf(runbook: Runbook): ProposedStep[] {
  const builds = buildsOf(runbook);
  const commands = [
    ['install', runbook.install],
    ...builds.map((command, index) => [builds.length > 1 ? `build ${index + 1}` : 'build', command]),
    ['seed', runbook.seed],
    ...(runbook.services ?? []).map(({ name, cmd }) => [`service ${name}`, cmd]),
    ['serve', runbook.serve.cmd],
  ];
  return commands.flatMap(([id, command]) => (id && command ? { id, command, optional: id !== 'serve' } : []));
}

export function withOnlySteps(runbook: Runbook, ids: string[]): Runbook {
  const builds = buildsOf(runbook);
  const build = builds.filter((_, index) => ids.includes(builds.length > 1 ? `build ${index + 1}` : 'build'));
  const services = runbook.services?.filter(({ name }) => ids.includes(`service ${name}`));
  return {
    ...runbook,
    install: ids.includes('install') ? runbook.install : undefined,
    build: build.length > 0 ? build : undefined,
    seed: ids.includes('seed') ? runbook.seed : undefined,
    services: services?.length ? services : undefined,
  };
}
