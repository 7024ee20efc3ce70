import { analyze } from 'eslint-scope';
import { visitorKeys } from 'oxc-parser';
import { replace } from '../edits.js';

export function freshName({ text }, stem) {
  let name = stem;
  while (text.includes(name)) name += '2';
  return name;
}

/** Variables that no other file and no `eval` can name. */
function localVariables({ program }) {
  if (!program) return [];
  const options = { ecmaVersion: 2024, sourceType: program.sourceType, jsx: true, childVisitorKeys: visitorKeys };
  return analyze(program, options)
    .scopes.filter((scope) => scope.type !== 'global' && !scope.dynamic && !scope.directCallToEvalScope)
    .flatMap(({ variables }) => variables)
    .filter(({ defs }) => defs.length === 1);
}

function rename(source, { name, identifiers, references }) {
  const next = freshName(source, `${name}Value`);
  const places = new Map([...identifiers, ...references.map((one) => one.identifier)].map((one) => [one.start, one]));
  return [...places.values()].map((place) => {
    const property = place.parent.type === 'AssignmentPattern' ? place.parent.parent : place.parent;
    return replace(place, property.shorthand && property.start === place.start ? `${name}: ${next}` : next);
  });
}

const isExported = ({ defs: [{ parent }], references }) =>
  parent?.parent?.type === 'ExportNamedDeclaration' ||
  references.some(({ identifier }) => identifier.parent.type === 'ExportSpecifier');

// A name that starts with `$` or a capital may mean something: an injector reads parameters, and JSX has closing tags.
const renamed = (type) => (source) =>
  localVariables(source)
    .filter((one) => one.defs[0].type === type && /^[a-z]/.test(one.name) && !isExported(one))
    .map((one) => rename(source, one));

export const renames = { variable: renamed('Variable'), parameter: renamed('Parameter') };
