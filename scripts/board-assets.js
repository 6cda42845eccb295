// Writes src/generated/board-assets.ts: the board's script and style sheet as text, which each page holds in itself.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const { output } = await build({
  input: 'src/board/browser/main.ts',
  platform: 'browser',
  write: false,
  output: { format: 'iife', minify: true },
});
// A browser reads CRLF as LF before it checks the hash in the page's content policy.
const style = ['style.css', 'code.css']
  .map((name) => readFileSync(`src/board/browser/${name}`, 'utf8'))
  .join('')
  .replace(/\/\*.*?\*\//gs, '')
  .replace(/\s+/g, ' ');

mkdirSync('src/generated', { recursive: true });
writeFileSync(
  'src/generated/board-assets.ts',
  `export const SCRIPT: string = ${JSON.stringify(output[0].code)};\nexport const STYLE: string = ${JSON.stringify(style)};\n`,
);
