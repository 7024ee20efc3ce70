/** Whose fault a defect is. Each is a section of docs/codes.md, which is generated from this file. */
export const DEFECT_BLAMES = {
  input: { title: 'The request or the configuration is wrong', blame: 'Correct it, and run again.' },
  machine: { title: 'The machine lacks something', blame: 'These say nothing of the app or the change.' },
  stopped: { title: 'The run was stopped', blame: 'These say nothing of the app or the change.' },
  unchecked: { title: 'A part was not checked', blame: 'The run ended, and what it saw is not enough for a pass.' },
  unclear: { title: 'Something else failed', blame: 'The message says whose fault it is, where Looksee can tell.' },
};

/** An edit by which a change can itself cause a defect. The hook and a lane then count it against the change. */
export type CausingEdit = 'config' | 'acceptances' | 'runbook' | 'manifest' | 'newVariable';

interface DefectTraits {
  causedBy?: CausingEdit[];
  /** Every lane would meet it, so going on would let a whole sprint through unchecked. */
  stopsLanes?: true;
  /** No later flow of the run can do better. */
  stopsFlows?: true;
  /** A wrongly written step or assertion raises it. */
  isOfStep?: true;
  /** Its message quotes a log, whose ports, times and folders differ from run to run. */
  quotesLog?: true;
}

interface DefectRow extends DefectTraits {
  blame: keyof typeof DEFECT_BLAMES;
  meaning: string;
  remedy: string;
}

const rowOfBlame =
  (blame: DefectRow['blame']) =>
  (meaning: string, remedy: string, traits?: DefectTraits): DefectRow => ({ blame, meaning, remedy, ...traits });

const input = rowOfBlame('input');
const machine = rowOfBlame('machine');
const stopped = rowOfBlame('stopped');
const unchecked = rowOfBlame('unchecked');
const unclear = rowOfBlame('unclear');

const BY_CONFIG: DefectTraits = { causedBy: ['config'] };
const STOPS_LANES: DefectTraits = { stopsLanes: true };
const BY_CONFIG_STOPS_LANES = { ...BY_CONFIG, ...STOPS_LANES };
const STOPS_FLOWS: DefectTraits = { stopsFlows: true };

/** Every defect's code, with its meaning, its remedy and its traits. */
export const DEFECT_CODES = {
  config_not_found: input('There is no configuration file.', 'Run `looksee init`.', BY_CONFIG_STOPS_LANES),
  config_validation_failed: input('The configuration or the acceptances are invalid.', 'Run `looksee validate`.', {
    causedBy: ['config', 'acceptances'],
    stopsLanes: true,
    isOfStep: true,
  }),
  flow_not_found: input('No flow has that id or name.', '`looksee flows` lists them.', BY_CONFIG_STOPS_LANES),
  nothing_to_check: input('No flow, assertion or task is selected.', 'Add one, or stop skipping it.', BY_CONFIG),
  missing_url: input('The app has no valid address.', 'Set `baseUrl`, or pass `--url`.', BY_CONFIG),
  conflicting_url_flags: input('The address flags do not go together.', 'The message says which do.', STOPS_LANES),
  invalid_arguments: input('A flag or an argument is wrong.', 'See `--help`.', BY_CONFIG_STOPS_LANES),
  invalid_flow_mode: input('A flow has the mode `exploratory`.', 'Set that mode for the run instead.', BY_CONFIG),
  invalid_selector: input('A selector or a mask does not parse.', 'Correct it.', { ...BY_CONFIG, isOfStep: true }),
  invalid_state_file: input('A saved login is corrupt.', 'Run the flow that saves it again.', BY_CONFIG),
  invalid_plan: input("A sprint's plan is invalid.", 'Correct what the message names.'),
  missing_query: input('`probe` has nothing to look for.', 'Pass `--selector` or `--text`.'),
  unsupported: input('Looksee cannot do that here.', 'The hint says what it needs.', BY_CONFIG),
  artifact_not_found: input('The run or its file is missing or damaged.', '`looksee list` shows the stored runs.'),
  status_lookup_failed: input('`status` cannot read a run with that id.', '`looksee list` shows the stored runs.'),

  env_var_missing: machine('A variable is not set.', 'Export it, or put it in `.looksee/.env`.', {
    causedBy: ['newVariable'],
  }),
  ai_key_required: machine('A model is needed, and has no key.', 'Set a key, or use `looksee judge`.', BY_CONFIG),
  model_failed: machine('The model gave no usable answer.', "Check the key, the model's name and the network."),
  browser_not_installed: machine('No browser was found, or it does not start.', 'Run `looksee install`.'),
  browser_died: machine('The browser or its tab died.', 'Run again. If it recurs, free some memory.', STOPS_FLOWS),
  app_unreachable: machine('Nothing answers, or no page loads.', 'Start the app, or correct `baseUrl`.', STOPS_FLOWS),
  queue_unavailable: machine('The daemon, the server or Redis cannot be reached.', 'Start the one that is named.'),

  interrupted: stopped('A signal or a crash ended the run.', 'Run it again.', STOPS_FLOWS),
  cancelled: stopped('Someone cancelled the run.', 'Run it again.'),
  timed_out: stopped('There was no verdict by the deadline.', 'Pass a longer `--deadline`.'),

  change_unseen: unchecked('Nothing that was compared reached the change.', 'Show the way with `--steps`.'),
  given_way_failed: unchecked('`--steps` or `--visit` fails on the base too.', 'Try it with `looksee look`.'),
  change_not_exercised: unchecked('Changed lines never ran, under `--require-coverage`.', 'Write a flow for them.'),
  error_not_repeated: unchecked("An error came once, and may not be the change's.", 'Find the race, or verify again.'),
  app_incomplete: unchecked('The app needs a server that is not running.', "Add it to the run-book's `services`."),
  criteria_unjudged: unchecked('No model judged the criteria.', 'Pass `--visual on`, and mend any other defect.'),
  needs_human_review: unchecked('A model could not settle a criterion.', 'Have a person look at the screens.'),
  healing_unconfirmed: unchecked('A healed selector is unconfirmed.', 'Pass `--write`, then run in strict mode.'),
  exploration_unfinished: unchecked('The model did not finish or save its path.', 'Split the task, or write a flow.'),
  not_testable: unchecked('A native window is only observed.', 'Take out the steps and assertions that are named.'),
  limit_exceeded: unchecked('A page, a file or a request is over a limit.', 'Check less at once.'),

  no_runbook: unclear('Looksee knows no proven way to start the app.', 'Run `looksee setup`, or write a run-book.', {
    causedBy: ['runbook', 'manifest'],
  }),
  start_failed: unclear(
    "The app did not start. `class` is `env` for the machine's fault, or else `ambiguous`.",
    'Fix the error that is quoted, or the run-book.',
    { quotesLog: true },
  ),
  git_failed: unclear('Git is too old, or a git command failed.', 'The hint says what to do.', STOPS_LANES),
  setup_failed: unclear('`setup` could not finish.', 'Correct what the message names, and set up again.'),
  init_failed: unclear('`init` could not read or write a file.', 'Make it a writable UTF-8 file.'),
  install_failed: unclear('`install` could not get a browser.', 'Check the network, or install Chrome yourself.'),
  server_failed: unclear('The team server refused, or its answer is unusable.', 'Check its address and the token.'),
  agent_unavailable: unclear('The fixing agent could not start.', 'Check its SDK and key, or `--agent`.'),
  fix_failed: unclear('`fix` cannot work on this failure.', 'The hint says what it needs.'),
  run_failed: unclear('Something unexpected failed in Looksee.', 'Run `looksee doctor`.'),
};

export type DefectCode = keyof typeof DEFECT_CODES;

/** A defect's row. A stored run may hold a code that the table lacks, which counts as `run_failed`. */
export function defectRow({ code }: { code: string }): DefectRow {
  return DEFECT_CODES[Object.hasOwn(DEFECT_CODES, code) ? (code as DefectCode) : 'run_failed'];
}
