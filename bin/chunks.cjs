// Loads the chunks of the command line from bytecode that the build left beside them, which saves a fifth of a
// command's time. V8 ignores bytecode from another version of Node, and compiles the source instead.
const { existsSync, readFileSync } = require('node:fs');
const { dirname, sep } = require('node:path');
const { Script } = require('node:vm');

const DIST = `${dirname(__dirname)}${sep}dist`;
const loaded = new Map();

const compile = (filename, cachedData) =>
  new Script(`(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    cachedData,
  });

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) {
    const [file, chunk] = [DIST + sep + name.slice(2), { exports: {} }];
    loaded.set(name, chunk);
    const bytecode = existsSync(`${file}.v8`) ? readFileSync(`${file}.v8`) : undefined;
    compile(file, bytecode).runInThisContext()(chunk.exports, load, chunk, file, DIST);
  }
  return loaded.get(name).exports;
}

module.exports = { compile, load };
