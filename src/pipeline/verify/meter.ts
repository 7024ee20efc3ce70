import { resolveChange } from '../../app/change.ts';
import { readEdits } from '../../app/coverage/edited-files.ts';
import { pageControls } from '../../browser/reach/page-controls.ts';
import type { Scene } from '../../browser/scene.ts';
import { pause } from '../../browser/wait.ts';
import { changedFile } from '../../compare/coverage/changed-file.ts';
import { isCode } from '../../compare/coverage/file-kinds.ts';
import { Leads } from '../../compare/coverage/leads.ts';
import { Ledger } from '../../compare/coverage/ledger.ts';
import { coverageOf } from '../../compare/coverage/line-verdicts.ts';
import type { Change, ServedApp } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import type { PageControls } from '../../core/control.ts';
import type { FileCoverage } from '../../core/coverage.ts';
import type { CapturesByCell } from '../../store/capture-cache.ts';

const isWhole = ({ unexercised, unmeasured }: FileCoverage): boolean => unexercised.length + unmeasured.length === 0;

/** Follows which of a change's lines the head has run, and which controls were left on its pages. */
export class Meter {
  /** False where there is no diff to go by. */
  readonly knowsChange: boolean;
  /** Absent if no code changed. */
  readonly ledger?: Ledger;
  /** What each flow ended on, by its label. */
  readonly pages = new Map<string, PageControls>();
  /** The requests of the head that were held back. */
  readonly held = new Set<string>();

  private constructor(knowsChange: boolean, ledger?: Ledger) {
    this.knowsChange = knowsChange;
    this.ledger = ledger;
  }

  /** Without a `built` change the apps are the user's own, and are taken to be the working tree and its base. */
  static async open(context: Context, built: Change | undefined): Promise<Meter> {
    const change = built ?? (await resolveChange({ ...context, emit() {} }, {}).catch(() => undefined));
    if (!change?.base) return new Meter(Boolean(built?.identical));
    const { files, isInTree } = await readEdits(context, change, isCode);
    const changed = files.flatMap((file) => changedFile(file) ?? []);
    if (changed.length === 0) return new Meter(Boolean(built));
    const ledger = new Ledger(changed, isInTree);
    if (!built) ledger.blind('The browser did not load it, and a server that Looksee did not start is not watched.');
    return new Meter(true, ledger);
  }

  files(): FileCoverage[] {
    return this.ledger ? coverageOf(this.ledger) : [];
  }

  /** Whether all the changed code is known to have run. */
  isSatisfied(): boolean {
    return this.knowsChange && this.files().every(isWhole);
  }

  leads(files = this.files()): Leads {
    return new Leads(this.ledger, files);
  }

  /** Takes a last look at a flow's page. */
  async look(scene: Scene): Promise<void> {
    if (this.knowsChange && !this.ledger) return;
    await pause(scene, 'input').catch(() => {});
    await scene.session.coverage?.collect();
    const page = this.isSatisfied() ? undefined : await pageControls(scene);
    if (page) this.pages.set(scene.flow.label, page);
  }

  /** Adds what the server ran during a pass. */
  async read(app: ServedApp, captures: CapturesByCell): Promise<void> {
    for (const held of captures.flatMap(([, { held = [] }]) => held)) this.held.add(held);
    const steps = this.ledger?.wants.pages ? captures.flatMap(([, one]) => one.steps) : [];
    for (const text of new Set(steps.map(({ reading }) => reading?.text.join(' ') ?? ''))) this.ledger?.shown(text);
    const addresses = captures.flatMap(([, { requests, pageState }]) => [
      ...requests.filter(({ url }) => !url.includes('_rsc=')).map(({ url }) => url),
      pageState?.url ?? '',
    ]);
    const paths = addresses
      .filter((url) => URL.canParse(url, app.url))
      .filter(Boolean)
      .map((url) => new URL(url, app.url).pathname);
    if (this.ledger) await app.tellCoverage?.(this.ledger, [...new Set(paths)]);
  }
}
