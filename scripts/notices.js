// Writes the licence notices for the packages whose code is in a bundle.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const LICENCE_FILE = /^(licen[cs]e|copying)\b(?!.*\.[cm]?[jt]s$)/i;
const NOTICE_FILE = /^notice(\.txt|\.md)?$/i;
const COPYRIGHT_LINE = /^[ \t]*(MIT License )?Copyright (?![[{]).*$/gm;
const MIT_TITLE = /^[\s#(]*(the )?MIT Licen[cs]e[ ()]*(MIT\))?$/im;

/** The folder of each package that has code in these chunks of the bundler's output. */
export function bundledPackages(chunks) {
  const files = chunks.flatMap(({ modules = {} }) =>
    Object.keys(modules).filter((file) => modules[file].renderedLength > 0),
  );
  const folders = files.map((file) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file.replaceAll('\\', '/'))?.[0]);
  return [...new Set(folders.filter(Boolean))];
}

/** The first comment of a source file, without its comment marks. */
const firstComment = (source) =>
  /^(\/\/.*\n)+|^\/\*[\s\S]*?\*\//m.exec(source)[0].replace(/^(\/\/|\/\*| \*\/?) */gm, '');

/** Licence texts that are not in a package's own licence file. `read` takes a path from the package's folder. */
const OTHER_TEXTS = {
  // It names Apache-2.0 in package.json and ships no text. crc-32, which is bundled with it, has the standard one.
  'clean-git-ref': (read) => [read('../crc-32/LICENSE').replace(COPYRIGHT_LINE, '')],
  diff3: (read) => ['diff3.js', 'onp.js'].map((file) => firstComment(read(file)).replace(/^URL: .*/m, '')),
  pako: (read) => [firstComment(read('lib/zlib/deflate.js'))],
};

/** Each licence text of a package, under a heading of the package's name and the text's copyright lines. */
function licencesOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').replace(/\r\n?/g, '\n');
  const { name, version, license = 'see below' } = JSON.parse(read('package.json'));
  const named = (pattern) =>
    readdirSync(folder)
      .filter((file) => pattern.test(file))
      .sort()
      .map(read);
  const texts = [...named(LICENCE_FILE), ...(OTHER_TEXTS[name]?.(read) ?? [])].filter((text) => text.trim());
  if (texts.length === 0)
    throw new Error(
      `${name} ${version} is bundled, but has no licence file. Find its text, and add it to OTHER_TEXTS in scripts/notices.js.`,
    );
  return [...texts, ...named(NOTICE_FILE)].map((text) => ({
    heading: [`${name} ${version}, ${license}`, ...(text.match(COPYRIGHT_LINE) ?? [])]
      .map((line) => line.trim())
      .join('\n  '),
    terms: text
      .replace(COPYRIGHT_LINE, '')
      .replace(MIT_TITLE, '')
      .replace(/\n\s*\n/g, '\n\n')
      .trim(),
  }));
}

/** Lists the packages in these folders. Those whose licences have the same words share one copy of the text. */
export function notices(folders) {
  const groups = new Map();
  for (const { heading, terms } of folders
    .flatMap(licencesOf)
    .sort((a, b) => a.heading.localeCompare(b.heading, 'en'))) {
    const words = terms.replace(/\W+/g, ' ').trim();
    if (!groups.has(words)) groups.set(words, { headings: new Set(), terms });
    groups.get(words).headings.add(heading);
  }
  const sections = [...groups.values()].map(({ headings, terms }) => `${[...headings].join('\n')}\n\n${terms}\n`);
  const introduction =
    'This software includes the packages below. Each list of packages is followed by their licence.\n';
  return [introduction, ...sections].join(`\n${'-'.repeat(20)}\n\n`);
}
