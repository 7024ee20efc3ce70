import { z } from 'zod';
import { assertionSchema, commonAssertionFields } from '../../core/assertions.ts';
import { configSchema, flowSchema, mockSchema, viewportSchema } from '../../core/config.ts';
import { commonStepFields, stepSchema } from '../../core/steps.ts';
import { targetFields } from '../../core/target.ts';
import { code, table } from './markdown.ts';

type Schema = z.core.$ZodType;
type Fields = Record<string, Schema>;

const unwrapped = (schema: Schema): Schema => (schema instanceof z.ZodOptional ? schema.unwrap() : schema);
const about = (schema: Schema): string => z.globalRegistry.get(schema)?.description ?? '';

function typeName(field: Schema): string {
  const schema = unwrapped(field);
  if (schema instanceof z.ZodEnum) return schema.options.map((option) => code(String(option))).join(', ');
  if (schema instanceof z.ZodUnion) return [...new Set(schema.options.map(typeName))].join(' or ');
  if (schema instanceof z.ZodArray) return `list of ${typeName(schema.element)}s`;
  if (schema instanceof z.ZodRecord) return 'map';
  return schema instanceof z.ZodUnknown ? 'any' : schema._zod.def.type;
}

/** The keys of an object within a field, unless they are a target's, which have a table of their own. */
function innerFields(field: Schema): Fields {
  const schema = unwrapped(field);
  const object = (schema instanceof z.ZodUnion ? schema.options : [schema]).find((one) => one instanceof z.ZodObject);
  return object && !('testId' in object.shape) ? object.shape : {};
}

function fieldRows(fields: Fields, prefix = ''): string[][] {
  return Object.entries(fields).flatMap(([key, field]) => [
    [code(prefix + key), typeName(field) + (field instanceof z.ZodOptional ? '' : ', required'), about(field)],
    ...fieldRows(innerFields(field), `${prefix}${key}.`),
  ]);
}

const fieldTable = (fields: Fields): string => table(['Key', 'Type', 'Meaning'], fieldRows(fields));

/** A table of the kinds of step or assertion, then one of the keys that only some kinds have. */
function kindTables(kinds: readonly z.ZodObject[], tag: string, common: Fields): string {
  const shared: Schema[] = [...Object.values(common), ...Object.values(targetFields)];
  const nameOf = (kind: z.ZodObject) => code(kind.shape[tag].value);
  const ownFields = ({ shape }: z.ZodObject): Fields =>
    Object.fromEntries(Object.entries(shape).filter(([key, field]) => key !== tag && !shared.includes(field)));
  const overview = kinds.map((kind) => [nameOf(kind), 'testId' in kind.shape ? 'yes' : 'no', about(kind)]);
  const keys = kinds.flatMap((kind) => fieldRows(ownFields(kind)).map((row) => [nameOf(kind), ...row]));
  return [
    table([code(tag), 'Takes a target', 'Meaning'], overview),
    table([code(tag), 'Key', 'Type', 'Meaning'], keys),
    'All of them take these keys too:',
    fieldTable(common),
  ].join('\n\n');
}

/** Every key of the configuration as Markdown, from the schemas that check it. */
export function schemaReference(): string {
  return [
    '## Configuration',
    'The file is JSON; comments and trailing commas are allowed. An unknown key is a warning.',
    fieldTable(configSchema.shape),
    '### Flows',
    fieldTable(flowSchema.shape),
    '### Viewports',
    fieldTable(viewportSchema.shape),
    '### Mocks',
    fieldTable(mockSchema.shape),
    '## Targets',
    'A step or assertion points at an element with these keys, written on it. The first that is present is used.',
    fieldTable(targetFields),
    '## Steps',
    kindTables(stepSchema.options, 'action', commonStepFields),
    '## Assertions',
    kindTables(assertionSchema.options, 'type', commonAssertionFields),
  ].join('\n\n');
}
