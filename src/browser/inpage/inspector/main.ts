// A Playwright selector engine. That is the one public way into the isolated world, where the page's scripts can
// neither see nor break our code. `collect` gathers a locator's matches; a question then answers about them, in the
// text of a detached element.
import { replaceKeyShapes } from '../../../core/key-shapes.ts';
import { fieldOf, selectContent } from './controls.ts';
import { visibleLabel } from './examine.ts';
import { QUESTIONS, type Questions } from './questions.ts';
import { whyUnseen } from './sight.ts';
import { allElements, ownText } from './tree.ts';

let collected: Element[] = [];

function answer(name: keyof Questions, options: never): Element {
  const matches = collected;
  collected = [];
  const carrier = document.createElement('data');
  carrier.textContent = JSON.stringify(QUESTIONS[name](matches, options));
  return carrier;
}

function showsSecret(element: Element, secrets: string[]): boolean {
  if (/^(?:script|style)$/.test(element.localName)) return false;
  const isPlainField = element.matches('input:not([type=password]), textarea');

  const shown = isPlainField ? (element as HTMLInputElement).value : ownText(element);
  return (
    secrets.some((secret) => shown.includes(secret)) || (shown !== '' && replaceKeyShapes(shown, () => '') !== shown)
  );
}

function queryAll(root: Element, body: string): Element[] {
  const [name, options] = JSON.parse(decodeURIComponent(body));
  switch (name) {
    case 'collect':
      collected.push(root);
      return [];
    case 'label':
      return [visibleLabel(root) ?? root];
    case 'seen':
      return whyUnseen(root) ? [] : [root];
    case 'selected':
      return [selectContent(fieldOf(root))];
    case 'field':
      return [fieldOf(root)];
    case 'showing':
      return allElements().filter((element) => showsSecret(element, options));
    default:
      return [answer(name, options as never)];
  }
}

export default { queryAll, query: (root: Element, body: string) => queryAll(root, body)[0] };
