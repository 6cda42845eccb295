// Finds the descriptors in src/agents/hosts/, and writes two files in src/generated/: hosts.ts lists them, and
// host-table.ts holds the little that every command needs of them, so that start-up loads no descriptor.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const files = readdirSync('src/agents/hosts')
  .filter((file) => file.endsWith('.ts'))
  .sort();

mkdirSync('src/generated', { recursive: true });
writeFileSync(
  'src/generated/hosts.ts',
  `import type { Host } from '../agents/host.ts';
${files.map((file, index) => `import host${index} from '../agents/hosts/${file}';`).join('\n')}
export default [${files.map((_, index) => `host${index}`).join(', ')}].flat() as readonly Host[];\n`,
);

const { output } = await build({
  input: 'src/generated/hosts.ts',
  platform: 'node',
  write: false,
  output: { codeSplitting: false },
});
const { default: hosts } = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);

const idsWhere = (isWanted) => hosts.filter(isWanted).map(({ id }) => id);
const distinct = (part) => [...new Set(hosts.flatMap((host) => host[part] ?? []))];

const ids = idsWhere(() => true);
const presets = distinct('preset').map(({ name }) => name);
for (const names of [ids, presets]) {
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new Error(`Two hosts in src/agents/hosts/ use the name "${twice}".`);
}
const [unusable] = idsWhere(({ preset, program, chat }) => (preset ? !program : !chat));
if (unusable) throw new Error(`The host "${unusable}" needs a preset and its program, or else a chat.`);

const marks = distinct('marks').map((each) => ({
  name: hosts.find((host) => host.marks === each).name,
  surfaces: idsWhere((host) => host.marks === each).sort(),
  ...each,
}));

writeFileSync(
  'src/generated/host-table.ts',
  `import type { Marks } from '../agents/host.ts';
export const HOST_IDS = ${JSON.stringify(ids)};
export const PRESET_NAMES = ${JSON.stringify(presets)};
export const BOOTSTRAP_HOSTS = ${JSON.stringify(idsWhere(({ chat }) => chat?.bootstrap))};
export const MARKS: (Marks & { name: string; surfaces: string[] })[] = ${JSON.stringify(marks)};\n`,
);
