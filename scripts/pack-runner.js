// Makes the file that users commit. Minified, the runner is over the 500 KB at which common commit hooks refuse a
// file, even without the parts of its libraries that it never runs. So the file holds it compressed.
import { brotliCompressSync } from 'node:zlib';

/** `notices` stay readable, and so does the marker by which other releases tell which state the runner can read. */
export function packRunner(program, notices) {
  const [marker] = /loopx-reads-format:\d+/.exec(program);
  const packed = brotliCompressSync(program).toString('base64');
  return `// git-loopx, for its GitHub workflows. Written by \`loopx github setup\`. ${marker}
// The program is compressed, to keep this file small. To read it, run this file with --print.
const packed = \`
${packed.replace(/.{1,120}/g, '$&\n')}\`;
const program = require('node:zlib').brotliDecompressSync(Buffer.from(packed, 'base64')).toString();
if (process.argv[2] === '--print') console.log(program);
else require('node:vm').compileFunction(program, ['require', 'exports', '__filename'])(require, exports, __filename);

/*!
${notices.replaceAll('*/', '* /').replace(/[ \t]+$/gm, '')}*/
`;
}
