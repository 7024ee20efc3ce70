// The review above the viewer, and the lists of screens and files beside it.
import type { DiffEntry } from '../../src/compare/diff-page.ts';
import { plural } from '../../src/core/text.ts';
import { fileLabel, linesRun } from './code.ts';
import { button, byId, make, pill, run } from './dom.ts';
import { nameOf, stepOf } from './stage.ts';
import { revealViewer, show, showEntry, sourceLink } from './view.ts';

function reviewItem(entry: DiffEntry): HTMLElement {
  const { standing, summary, details, source, screen, digest, isOpen } = entry;
  const [first, ...rest] = details;
  const told = make(
    'div',
    {},
    make('p', {}, summary),
    make('p', { className: 'cause' }, ...(source ? ['From ', sourceLink(source), first && ' · '] : []), first),
    ...rest.map((text) => make('p', { className: 'cause' }, text)),
  );
  const open = () => {
    showEntry(entry);
    revealViewer();
  };
  // This page can ask for nothing, so accepting is left to the run's.
  const accept = isOpen && run.runPage && make('a', { href: `${run.runPage}#change-${digest}` }, 'Accept…');
  const actions = make('div', { className: 'actions' }, screen !== undefined && button(open, 'Show'), accept);
  return make('li', {}, pill(standing), told, actions);
}

export function fillReview(): void {
  byId('verdict').replaceWith(pill(run.verdict));
  byId('tally').textContent = run.tally;
  byId('task').append(`${run.task} · `, run.runPage ? make('a', { href: run.runPage }, run.id) : run.id);
  const lists = { findings: run.failed, changes: run.changed, unseen: run.unseen, notes: run.notes };
  for (const [id, items] of Object.entries(lists)) byId(id).append(...items.map(reviewItem));
  byId('review').hidden = Object.values(lists).flat().length === 0;
  byId('accepting').hidden = Boolean(run.runPage) || ![...run.failed, ...run.changed].some(({ isOpen }) => isOpen);
}

export function fillNavigation(): void {
  const item = (index: number, parts: HTMLElement[]) => {
    const open = () => {
      show({ index });
      revealViewer();
    };
    return make('li', {}, button(open, ...parts));
  };
  const differing = run.screens.filter(({ outcome }) => outcome !== 'identical' && outcome !== 'unaffected').length;
  byId('screens').textContent = `${plural(run.screens.length, 'screen')}, ${differing} with a difference`;
  byId('steps').append(
    ...run.screens.map((screen, index) =>
      item(index, [
        make('b', {}, nameOf(screen)),
        pill(screen.outcome),
        make('small', {}, stepOf({ ...screen, state: '' })),
        ...(screen.state ? [make('small', { className: 'state' }, screen.state)] : []),
      ]),
    ),
  );
  byId('coverage').textContent = run.files.length ? `Changed lines: ${linesRun(run.files).text}` : '';
  byId('files').append(...run.files.map((file, at) => item(run.screens.length + at, fileLabel(file))));
}
