import { z } from 'zod';
import { type Assertion, assertionSchema } from '../core/assertions.ts';
import type { Explorer, ExplorerMove, ExplorerView } from '../core/exploration.ts';
import { type Step, stepSchema } from '../core/steps.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Model } from './model.ts';
import { UNTRUSTED_RULE, untrusted } from './prompt.ts';

const SYSTEM = `You carry out a task in a web app, one action a turn, to find out whether the app lets a person do it.
Take selectors from the page's outline, where each follows an arrow. Stay within the app, and do nothing that the task does not need.
Where the task holds a \${NAME}, write it exactly so: its value is filled in for you.
Answer "done" with assertions that hold now and would not hold had the task failed; they are checked.
Answer "fail" only if the app itself keeps the task from being done. Leave fields that an action does not use empty.
${UNTRUSTED_RULE}`;

const schema = z.object({
  reason: z.string(),
  action: z.enum(['click', 'type', 'press', 'select_option', 'navigate', 'done', 'fail']),
  selector: z.string(),
  value: z.string().describe('The text to type, the key to press, the option to choose or the path to open.'),
  assertions: z.array(
    z.object({
      type: z.enum(['text_visible', 'selector_visible', 'url_contains', 'title_contains']),
      selector: z.string(),
      value: z.string(),
    }),
  ),
});

type ExplorerAnswer = z.infer<typeof schema>;

export interface ExplorationTask {
  task: string;
  baseUrl: string;
  /** The values of the variables that the task names. No others can be used. */
  variables: Record<string, string>;
}

/** Has a model pursue a task, and keeps the path that it took as a flow would write it. */
export class ModelExplorer implements Explorer {
  readonly path: { steps: Step[]; assertions: Assertion[] } = { steps: [], assertions: [] };
  #commit = () => {};

  constructor(
    private readonly model: Model,
    private readonly goal: ExplorationTask,
  ) {}

  async next({ page, history, turnsLeft }: ExplorerView): Promise<ExplorerMove> {
    const parts = [
      `The task: ${this.goal.task}`,
      untrusted('so far', history),
      untrusted('the page', page),
      `Turns left: ${turnsLeft}.`,
    ];
    const answer = await this.model.ask({ system: SYSTEM, parts, schema });
    if (answer.action === 'fail') return { kind: 'fail', reason: clip(oneLine(answer.reason), 300) };
    const named = [...JSON.stringify(answer).matchAll(/\$\{(\w+)\}/g)].map(([, name = '']) => name);
    const unknown = named.find((name) => !Object.hasOwn(this.goal.variables, name));
    if (unknown) return { kind: 'refused', reason: `The task names no \${${unknown}}.` };
    return answer.action === 'done' ? this.#conclude(answer) : this.#step(answer);
  }

  confirm(): void {
    this.#commit();
  }

  #expanded<Item extends object>(item: Item): Item {
    if (!('value' in item) || typeof item.value !== 'string') return item;
    return {
      ...item,
      value: item.value.replace(/\$\{(\w+)\}/g, (_, name) => this.goal.variables[name] ?? ''),
    };
  }

  #step({ action, selector, value }: ExplorerAnswer): ExplorerMove {
    const { baseUrl, variables } = this.goal;
    const url = action === 'navigate' && URL.canParse(value, baseUrl) ? new URL(value, baseUrl) : undefined;
    // Every file, and every script given as an address, has the origin "null".
    if (action === 'navigate' && (url?.origin !== new URL(baseUrl).origin || url.origin === 'null'))
      return { kind: 'refused', reason: `${value} is outside the app.` };
    const fields = url
      ? { url: url.pathname + url.search + url.hash }
      : { selector: selector || undefined, [action === 'press' ? 'key' : 'value']: value };
    const written = stepSchema.safeParse({ action, ...fields }).data;
    if (!written) return { kind: 'refused', reason: `"${action}" lacks its selector or value.` };
    this.#commit = () => this.path.steps.push(written);
    const typed = Object.entries(variables).flatMap(([name, secret]) =>
      value.includes(`\${${name}}`) ? [secret] : [],
    );
    return { kind: 'step', step: this.#expanded(written), variables: typed };
  }

  #conclude({ assertions }: ExplorerAnswer): ExplorerMove {
    const parsed = assertions.map(
      ({ type, selector, value }) => assertionSchema.safeParse({ type, selector: selector || undefined, value }).data,
    );
    const written = parsed.filter((assertion) => assertion !== undefined);
    const canFail = (one: Assertion) =>
      !(one.type === 'url_contains' && new URL(this.goal.baseUrl).href.includes(one.value)) &&
      !(one.type === 'selector_visible' && /^(?:html|body|\*|:root)$/.test(one.selector ?? ''));
    if (written.length < parsed.length || !written.some(canFail)) {
      return { kind: 'refused', reason: '"done" needs complete assertions that could fail.' };
    }
    this.#commit = () => this.path.assertions.push(...written);
    return { kind: 'done', assertions: written.map((one) => this.#expanded(one)) };
  }
}
