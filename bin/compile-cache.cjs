// Keeps the compiled form of the command line in the user's cache folder from its first use, so that later commands
// start sooner. Node 22.8 and later do this themselves. Without a usable cache, the source is compiled each time.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

const DIST = join(dirname(__dirname), 'dist');
const ENTRY = './cli.cjs';

/** Each command has a cache of its own, since loading bytecode that it never runs would slow it down. */
const COMMAND = process.argv.slice(2, 4).filter((word) => /^[a-z][a-z-]{0,15}$/.test(word));

/** The cache folder for this installation and Node version. Its files are run, so nobody else may have access to it. */
function privateFolder({ NODE_DISABLE_COMPILE_CACHE, XDG_CACHE_HOME, LOCALAPPDATA, HOME }) {
  const caches = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, '.cache'));
  if (NODE_DISABLE_COMPILE_CACHE || !caches || !isAbsolute(caches)) return undefined;
  const folder = join(caches, 'git-loopx', [process.version, process.arch, crc32(DIST), ...COMMAND].join('-'));
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = fs.lstatSync(folder);
    return !process.getuid || (uid === process.getuid() && (mode & 0o077) === 0) ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** A cache file holds a checksum, the whole source and its bytecode. V8 itself compares only the source's length. */
function readBytecode(file, source) {
  try {
    const saved = fs.readFileSync(file);
    const sound = saved.readUInt32LE(0) === crc32(saved.subarray(4));
    return sound && source.equals(saved.subarray(4, 4 + source.length)) ? saved.subarray(4 + source.length) : undefined;
  } catch {
    return undefined;
  }
}

function writeBytecode(file, source, script) {
  const saved = Buffer.concat([Buffer.alloc(4), source, script.createCachedData()]);
  saved.writeUInt32LE(crc32(saved.subarray(4)));
  try {
    // The entry changes with every build, and the chunks of the build before it are of no more use.
    if (file.endsWith('cli.cjs')) for (const old of fs.readdirSync(dirname(file))) fs.rmSync(join(dirname(file), old));
    fs.writeFileSync(`${file}.${process.pid}`, saved);
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // A cache that cannot be written only costs time.
  }
}

function compile(filename, cacheFile, unsaved) {
  const source = fs.readFileSync(filename);
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const cachedData = readBytecode(cacheFile, source);
  if (cachedData) return new Script(code, { filename, cachedData });
  const script = new Script(code, { filename });
  unsaved.push([cacheFile, source, script]);
  return script;
}

/** A `require` that takes the chunks in dist/ through the cache. */
function requireThrough(folder) {
  const [chunks, unsaved] = [new Map(), []];
  // V8 compiles a function at its first call, so only at the end does a script hold what this command needs.
  process.on('exit', () => {
    for (const each of unsaved) writeBytecode(...each);
  });
  return function load(name) {
    if (!name.startsWith('./')) return require(name);
    if (!chunks.has(name)) {
      const [file, chunk] = [join(DIST, name), { exports: {} }];
      chunks.set(name, chunk);
      compile(file, join(folder, name), unsaved).runInThisContext()(chunk.exports, load, chunk, file, DIST);
    }
    return chunks.get(name).exports;
  };
}

exports.runCommandLine = () => {
  const folder = privateFolder(process.env);
  const { enableCompileCache } = module.constructor;
  if (folder && !enableCompileCache) return requireThrough(folder)(ENTRY);
  if (folder) enableCompileCache(folder);
  return require(join(DIST, ENTRY));
};
