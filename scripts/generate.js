// Writes src/generated/: types, validators and shapes from schemas/, and the indexes of commands and hosts.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import Ajv from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { compile } from 'json-schema-to-typescript';
import './board-assets.js';
import './result-hooks.js';

/** Stored records are taken as they are. Every other schema describes a typed file, whose scalars are coerced. */
const STORED = 'settings goal progress agent todo gate monitor effect pull evidence receipt'.split(' ');

const read = (name) =>
  JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8').replaceAll('common.schema.json#', '#'));
const { definitions } = read('common');
const names = readdirSync('schemas')
  .map((file) => file.replace('.schema.json', ''))
  .filter((name) => name !== 'common');
const refName = (schema) => schema.$ref?.split('/').pop();

/** The key order of each object, and which scalars ignore letter case. See src/core/shape.ts. */
function shapeOf(schema) {
  if (schema.enum || ['id', 'name'].includes(refName(schema))) return 'lower';
  if (schema.$ref) return shapeOf(definitions[refName(schema)]);
  if (schema.items) return shapeOf(schema.items);
  if (schema.propertyNames) return { '*': shapeOf(schema.additionalProperties) };
  if (!schema.properties) return 'any';
  return Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, shapeOf(value)]));
}

/** Validation fills in defaults, so a field that has one is always there for the type checker. */
function forTypes(_key, schema) {
  if (schema?.$ref) {
    const { title, type } = definitions[refName(schema)];
    return { description: schema.description, ...(title ? { tsType: title } : { type }) };
  }
  if (!schema?.properties || schema.type === undefined) return schema;
  const defaulted = Object.keys(schema.properties).filter((key) => 'default' in schema.properties[key]);
  return { ...schema, required: [...(schema.required ?? []), ...defaulted] };
}

function validator(name) {
  const ajv = new Ajv({
    code: { source: true, esm: true },
    coerceTypes: STORED.includes(name) ? false : 'array',
    useDefaults: true,
    inlineRefs: false,
    messages: false,
    strict: false,
    unicode: false,
    logger: false,
  });
  const schema = { ...read(name), definitions: { ...definitions, ...read(name).definitions } };
  // Keys are strings already, and coercing one would compile to an assignment to a constant.
  const keyRule = (rule) => ({ ...definitions[refName(rule)], type: undefined });
  const bare = JSON.stringify(schema, (key, value) => (key === 'propertyNames' ? keyRule(value) : value));
  const code = standalone(ajv, ajv.compile(JSON.parse(bare)))
    .replace(/schemaPath:"[^"]*",/g, '')
    .replace(/export const validate =/, 'const validate =');
  return `// @ts-nocheck
import type { Format } from '../core/shape.ts';
import type { ${schema.title} } from './types.ts';
${code.replace(/export default \w+;/, '')}
export default { validate, shape: ${JSON.stringify(shapeOf(schema))} } as Format<${schema.title}>;
`;
}

mkdirSync('src/generated', { recursive: true });
const types = [];
for (const schema of [...Object.values(definitions).filter((each) => each.title), ...names.map(read)]) {
  types.push(
    await compile(JSON.parse(JSON.stringify(schema, forTypes)), schema.title, { bannerComment: '', format: false }),
  );
}
writeFileSync('src/generated/types.ts', types.join('\n'));
for (const name of names) writeFileSync(`src/generated/${name}.ts`, validator(name));
const hints = Object.values(definitions).flatMap((each) => (each.pattern ? [[each.pattern, each.description]] : []));
writeFileSync('src/generated/hints.ts', `export default new Map<string, string>(${JSON.stringify(hints)});\n`);

// Parsed state is cached, so a cache is only as good as the schemas that it was checked against.
const digest = createHash('sha256')
  .update(JSON.stringify([definitions, STORED.map(read)]))
  .digest('hex');
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
writeFileSync(
  'src/generated/version.ts',
  `export const VERSION = '${version}';\nexport const SCHEMAS = '${digest.slice(0, 16)}';\n`,
);

// src/cli/commands/NOUN.ts and NOUN.MORE.ts hold the commands of one noun, which load only when it is typed.
const loaders = {};
for (const file of readdirSync('src/cli/commands').sort((a, b) => a.length - b.length)) {
  const [noun] = file.split('.');
  loaders[noun] = [...(loaders[noun] ?? []), `() => import('../cli/commands/${file}')`];
}
writeFileSync(
  'src/generated/commands.ts',
  `import type { Command } from '../cli/command.ts';
export default {
${Object.entries(loaders)
  .map(([noun, each]) => `  '${noun}': [${each.join(', ')}],`)
  .join('\n')}
} as Record<string, (() => Promise<{ default: Command[] }>)[]>;\n`,
);

// This loads the hosts' descriptors, which may import what was written above.
await import('./host-table.js');
