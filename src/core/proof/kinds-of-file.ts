/** What a file is for, judged by its path. Only a change to code needs a test. */

import { listsDependencies } from './dependency-files.ts';
import { isManifest, nameOf } from './manifest.ts';

/** `manifest` includes lock files, and `styles` includes images and fonts. */
export type FileKind = 'code' | 'test' | 'docs' | 'manifest' | 'config' | 'styles';

const TEST_FOLDER =
  /(^|\/)(tests?|test-d|testdata|e2e|cypress|benches|benchmarks?|__(tests|snapshots|mocks|fixtures)__)\/|^(spec|fixtures)\//;
const TEST_NAME =
  /[._-](test|test-d|tst)\.\w+$|[._]spec\.\w+$|^test[_-].*\.(py|[cm]?[jt]s|rb|sh|c)$|^tests?\.\w+$|[a-z]Tests?\.(java|kt|cs|swift|php|scala)$|\.(snap|bats)$/;

/** Files that set tests up, in whatever folder they are. */
const SETUP_NAME = /^(\..*|conftest\.py|Makefile|.+\.(config\.\w+|ini|toml))$/;
const CONFIG_NAME =
  /^([jt]sconfig.*\.json|(biome|deno|turbo|nx|lerna|renovate|jsr)\.jsonc?|(Docker|Container)file.*|[jJ]ustfile|Rakefile|Procfile|CODEOWNERS|MANIFEST\.in|py\.typed|(setup|noxfile)\.py|(vitest|jest)\.(setup|workspace)\.\w+|go\.work(\.sum)?|pom\.xml|.+\.(ya?ml|cfg|conf|conf\.[jt]s|properties|gradle|gradle\.kts|gemspec|csproj))$/;
const CONFIG_FOLDER = /^\.(github|gitlab|circleci|vscode|idea|devcontainer|husky|changeset|cargo|config|loopx)\//;

const DOCS_NAME =
  /\.(md|mdx|markdown|rst|adoc)$|^(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|HISTORY|NEWS)(-[A-Z\d.-]+)?(\.txt)?$/;
const DOCS_FOLDER = /^(docs?|examples?|man)\//;

const STYLES_NAME = /\.(css|scss|sass|less|styl|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf)$/i;

/** A file that fits no other kind is code, so that a doubt leads to a test being asked for. */
export function kindOfFile(path: string): FileKind {
  const name = nameOf(path);
  if (listsDependencies(path)) return 'manifest';
  if (SETUP_NAME.test(name) || CONFIG_FOLDER.test(path)) return 'config';
  if (TEST_FOLDER.test(path)) return 'test';
  if (DOCS_NAME.test(name)) return 'docs';
  if (CONFIG_NAME.test(name)) return 'config';
  if (TEST_NAME.test(name)) return 'test';
  if (DOCS_FOLDER.test(path)) return 'docs';
  return STYLES_NAME.test(name) ? 'styles' : 'code';
}

export const isNamedAsTest = (path: string) => TEST_NAME.test(nameOf(path)) && !path.endsWith('.snap');

/** Whether one of a check's files may hold tests, and does not merely set them up. */
export const mayHoldTests = (path: string) =>
  !isManifest(path) && !SETUP_NAME.test(nameOf(path)) && !/(^|\/)__init__\.py$|\.md$/.test(path);
