import { type ConfigEdit, editConfig } from '../../config/edit-config.ts';
import { type JsonPath, placeName } from '../../config/problems.ts';
import type { Healing } from '../../core/capture.ts';
import type { Config } from '../../core/config.ts';
import type { HealedSelector } from '../../core/healing.ts';
import type { Plan } from '../../core/plan.ts';
import { type Cell, finalAttempts } from '../../core/run.ts';
import type { ElementTarget } from '../../core/target.ts';
import { plural } from '../../core/text.ts';
import type { JobSteps, Runner } from '../runner.ts';

const TARGET_KEYS = ['testId', 'selector', 'role', 'name', 'label', 'text'] as const;

/** A step or an assertion as the configuration has it. `place` is its flow's, or empty for the project's assertions. */
export function writtenTarget(config: Config, place: string, { list, index }: Pick<Healing, 'list' | 'index'>) {
  const flowIndex = place ? (config.flows?.findIndex((_, at) => placeName(['flows', at]) === place) ?? -1) : undefined;
  const items = flowIndex === undefined ? config.assertions : config.flows?.[flowIndex]?.[list];
  const item = (items?.[index] ?? {}) as ElementTarget;
  const path: JsonPath = flowIndex === undefined ? [list, index] : ['flows', flowIndex, list, index];
  const isAlias = !item.testId && item.selector !== undefined && Object.hasOwn(config.selectors ?? {}, item.selector);
  return { item, path, alias: isAlias ? item.selector : undefined };
}

/** The places in the configuration whose selectors did their work unhealed: an edit there would break what passes. */
function placesInUse(cells: Cell[], plan: Plan, config: Config): Set<string> {
  const planned = plan.chains.flatMap((chain) => chain.cells);
  const places = planned.flatMap(({ key, flow }) => {
    const cell = cells.find((one) => one.key === key);
    const green = cell && finalAttempts(cell).find(({ outcome }) => outcome === 'passed');
    return (green ? (['steps', 'assertions'] as const) : []).flatMap((list) =>
      [...flow[list].keys()]
        .filter((index) => !green?.healed?.some((one) => one.list === list && one.index === index))
        .map((index) => String(editsFor(config, flow.place, { list, index, to: '' })[0].path)),
    );
  });
  return new Set(places);
}

function editsFor(
  config: Config,
  place: string,
  healing: Pick<Healing, 'list' | 'index' | 'to'>,
): [ConfigEdit, ...ConfigEdit[]] {
  const { item, path, alias } = writtenTarget(config, place, healing);
  if (alias) return [{ path: ['selectors', alias], value: healing.to }];
  const [first = 'selector', ...others] = TARGET_KEYS.filter((key) => item[key] !== undefined);
  const removals = others.map((key) => ({ path: [...path, key], value: undefined }));
  return [{ path: [...path, first], value: healing.to, renameTo: 'selector' }, ...removals];
}

function shownEdit([{ path, value, renameTo }, ...removals]: [ConfigEdit, ...ConfigEdit[]]): HealedSelector['edit'] {
  const old = renameTo ? [path, ...removals.map((one) => one.path)].map((one) => String(one.at(-1))) : [];
  const remove = old.filter((key) => key !== renameTo);
  return {
    path: placeName(renameTo ? [...path.slice(0, -1), renameTo] : path),
    value: String(value),
    remove: remove.length ? remove : undefined,
  };
}

/** Lists the run's healings with their edits and, with `write`, makes those of the flows that then passed. */
export async function* settleHealings(
  { run, project, redactor }: Runner,
  plan: Plan,
  config: Config,
  write: boolean,
): JobSteps {
  const places = new Map(plan.chains.flatMap(({ cells }) => cells.map(({ key, flow }) => [key, flow.place])));
  const all = run.cells.flatMap((cell) =>
    finalAttempts(cell).flatMap(({ healed = [], outcome }) =>
      healed.map((healing) => {
        const place = places.get(cell.key) ?? '';
        const edits = editsFor(config, place, healing);
        const { from, to, by, reason } = healing;
        const shown: HealedSelector = { flow: cell.flow, from, to, by, reason, edit: shownEdit(edits) };
        return { healing, place, edits, shown, isSound: outcome === 'passed' && redactor.redact(to) === to };
      }),
    ),
  );
  const distinct = [...new Map(all.map((one) => [JSON.stringify(one.shown.edit), one])).values()];
  if (distinct.length === 0) return;
  yield { healed: distinct.map(({ shown }) => shown) };

  const chosen = all.filter(({ shown }) => shown.by === 'model');
  if (chosen.length > 0) {
    const message = `A model chose ${chosen[0]?.shown.to} in place of ${chosen[0]?.shown.from}, and a model's choice cannot pass a flow.`;
    const hint = `${write ? 'Review the edit' : 'Make the edit under "healed", or pass --write'}, then run with --mode strict.`;
    yield { defects: [{ code: 'healing_unconfirmed', message, hint }] };
  }
  if (!write) return;
  const inUse = placesInUse(run.cells, plan, config);
  let writable: typeof all = [];
  await editConfig(project, (current) => {
    const isUnchanged = ({ place, healing, edits }: (typeof all)[number]) =>
      JSON.stringify([writtenTarget(current, place, healing), current.selectors]) ===
        JSON.stringify([writtenTarget(config, place, healing), config.selectors]) &&
      // Two viewports, or two users of one alias, may disagree.
      !inUse.has(String(edits[0].path)) &&
      distinct.filter((other) => String(other.edits[0].path) === String(edits[0].path)).length === 1;
    writable = distinct.filter((one) => one.isSound && isUnchanged(one));
    // The removals come first, because one of them may be of the key that another is renamed to.
    return writable.flatMap(({ edits }) => edits.toReversed());
  });
  for (const { shown } of writable) shown.written = true;
  const left = distinct.length - writable.length;
  if (left > 0) {
    const why = 'its flow did not pass, its selector is still in use elsewhere, or the file has changed';
    yield { warnings: [`--write left out ${plural(left, 'edit')}. An edit is left out where ${why}.`] };
  }
}
