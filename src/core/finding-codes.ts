/** Whose fault a finding is. Each kind is a section of docs/codes.md, which is generated from this file. */
export const FINDING_KINDS = {
  failure: { title: 'A step or an assertion failed', blame: 'The app or the flow is wrong. These block.' },
  run: { title: 'Other findings of a run', blame: 'Each says whose fault it is, and whether it blocks.' },
  regression: { title: 'The change broke something', blame: 'The base does not have the fault. These block.' },
  flaw: { title: 'Visible flaws', blame: 'Only the head has the flaw. These do not block.' },
  note: { title: 'Notes on a change', blame: "They are nobody's fault, and do not block unless they say so." },
};

type FindingTrait =
  /** The same summary in several flows is one fault, and is reported once. */
  | 'shared'
  /** An error in the browser that the base does not have, whether or not the flow passed. */
  | 'new_problem'
  /** It counts on a path that `verify` tried, even where the two sides took different steps. */
  | 'counts_after_parting'
  /** It describes the change and asks nothing of anyone, so Insights leaves it out. */
  | 'descriptive'
  /** A sprint's report shows it in another way, such as by its screens. */
  | 'not_in_sprint'
  /** Its summary quotes a log, whose ports, times and folders differ from run to run. */
  | 'quotes_log'
  /** Users would notice it, so the stop hook has the agent hear of it. Every flaw is such a finding. */
  | 'noticeable'
  /** `run` lists it under `failures`, as Verfix does, though it does not block. */
  | 'listed_as_failure';

const rowOfKind =
  <Kind extends keyof typeof FINDING_KINDS>(kind: Kind) =>
  (meaning: string, remedy: string, traits: FindingTrait[] = []) => ({ kind, meaning, remedy, traits });

const failure = rowOfKind('failure');
const run = rowOfKind('run');
const regression = rowOfKind('regression');
const flaw = (meaning: string, remedy: string) => rowOfKind('flaw')(meaning, remedy, ['noticeable']);
const note = rowOfKind('note');

const NEW_PROBLEM: FindingTrait[] = ['shared', 'new_problem', 'counts_after_parting'];

/** Every finding's code, with its meaning, its remedy and its traits. */
export const FINDING_CODES = {
  selector_not_found: failure('Nothing matches.', 'Check the suggested selectors, and whether the page rendered.'),
  selector_not_visible: failure('The element is hidden or covered.', 'The failure says by what: repair that.'),
  text_mismatch: failure('The page says something else.', 'Decide from the request if the page or the flow is wrong.'),
  url_mismatch: failure('The flow ended at another address.', 'Look for a redirect, or a step that had no effect.'),
  console_error: failure('The page logged or threw an error.', 'Repair it at the source that the failure names.'),
  network_failure: failure('A request failed or was never made.', 'Repair the caller or the endpoint.'),
  timeout: failure('The page did not get there in time.', 'Find what it waits for before you raise a timeout.', [
    'counts_after_parting',
  ]),
  assertion_failed: failure('Another assertion did not hold.', 'Read the failure, then run `looksee show`.'),

  flaky: run('The flow both passed and failed. It blocks under `--repeat`.', 'Find the race.', ['descriptive']),
  criterion_failed: run(
    'A model or the caller found that the screens miss a criterion. It blocks.',
    'The hint has its feedback.',
  ),
  needs_human_review: run('A model could not tell if a criterion is met. It does not block.', 'Ask a person to look.'),
  unasserted_error: run('The page had an error that no assertion asked about. It does not block.', 'Repair it.'),
  source_edit_warning: run(
    'Project files changed since the first red run. It does not block.',
    'Keep only the edits that repair the app.',
    ['listed_as_failure'],
  ),
  source_edit_blocked: run('The same, under `"sourceCodePolicy": "block"`. It blocks.', 'Undo them, or ask a person.'),

  build_failed: regression(
    'The head does not build or start, or its development server shows a compile error. Its class is `deliverable`.',
    'Fix the error that is quoted.',
    ['shared', 'counts_after_parting', 'quotes_log'],
  ),
  server_crashed: regression("The head's server exited during the flows.", 'Fix what makes it exit.'),
  new_error: regression('A new exception, uncaught or only logged.', 'Fix it where it is thrown.', NEW_PROBLEM),
  new_failed_request: regression(
    "A request fails only on the head. A 500 comes with the server's own error.",
    'Fix the caller or the endpoint. A person can accept a 4xx answer.',
    NEW_PROBLEM,
  ),
  new_error_page: regression(
    "An error status, a framework's error screen, or a new link to a missing page.",
    'Fix the page or the link.',
    NEW_PROBLEM,
  ),
  sign_in_broken: regression(
    'An account that the base lets in cannot sign in on the head.',
    'Fix the sign-in. A person can accept it, if that is meant.',
  ),
  test_failed: regression("One of the project's own tests passes on the base and fails on the head.", 'Fix the app.'),
  flow_weakened: regression(
    'The change edits, skips or removes a flow, a test or a criterion whose old version fails on the head.',
    'Restore it and fix the app, or have a person accept the edit.',
  ),

  clipped_text: flaw('Text is cut off.', 'Give it room, or let it wrap.'),
  overlapping_text: flaw('Two texts overlap.', 'Check their positions and sizes.'),
  sideways_overflow: flaw('The page scrolls sideways.', 'Narrow the element that is named.'),
  broken_image: flaw('An image did not load.', 'Correct its address.'),
  blank_screen: flaw('The page shows nothing.', 'Look for what keeps it from rendering.'),
  low_contrast: flaw('Text is hard to read on its background.', 'Change one of the two colours.'),

  changed: note(
    'Text, controls, the title, the URL, the status, console errors or pixels differ. It blocks with `--fail-on-change`.',
    'Check that you meant it. `looksee diff` shows the screens.',
    ['shared', 'counts_after_parting', 'descriptive', 'not_in_sprint', 'noticeable'],
  ),
  unstable: note('Something differs between two captures of one side.', 'Mask it.', ['shared', 'not_in_sprint']),
  preexisting_error: note('Both sides have this uncaught error.', 'Fix it apart from this change.', [
    'shared',
    'counts_after_parting',
  ]),
  error_not_repeated: note('The head had an error once, and not when it was captured again.', 'Find the race.', [
    'shared',
    'counts_after_parting',
  ]),
  selector_changed: note('A flow reaches the same element by another selector.', 'None is needed.'),
  change_not_exercised: note('Changed lines never ran.', 'Write a flow that reaches them.'),
  route_added: note('The crawl found a page only on the head.', 'None is needed.', [
    'descriptive',
    'not_in_sprint',
    'noticeable',
  ]),
  route_removed: note('The crawl found a page only on the base.', 'Check that you meant to remove it.', ['noticeable']),
  unintended_change: note('A model found a difference that nobody asked for.', 'Undo it, unless you meant it.'),
  intent_missing: note('A model did not see something that was asked for.', 'Add it, or a flow that shows it.'),
  no_change: note('The head equals the base, and was checked alone.', 'To compare, pass `--base`.', [
    'descriptive',
    'not_in_sprint',
  ]),
  no_base: note('There is no base that builds, so the head was checked alone.', 'Pass `--base`.', ['descriptive']),
  runbook_bootstrapped: note('A run-book was derived or proved.', 'Commit what `files` names.', ['not_in_sprint']),
};

export type FindingCode = keyof typeof FINDING_CODES;

type CodeOfKind<Kind> = {
  [Code in FindingCode]: (typeof FINDING_CODES)[Code]['kind'] extends Kind ? Code : never;
}[FindingCode];

export type FailureType = CodeOfKind<'failure'>;
export type FlawKind = CodeOfKind<'flaw'>;

/** A stored run may hold a code that the table lacks, and such a code has no traits. */
export function findingHas({ code }: { code: string }, trait: FindingTrait): boolean {
  return Object.hasOwn(FINDING_CODES, code) && FINDING_CODES[code as FindingCode].traits.includes(trait);
}
