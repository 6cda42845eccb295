/** A manifest holds both a project's dependencies and its test settings. Only the settings are part of a check. */

const JSON_SETTINGS = ['jest', 'vitest', 'mocha', 'ava', 'tap', 'jasmine', 'c8', 'nyc'];

/** For each manifest that is made of sections: the names of those that steer tests. */
const SECTIONS = new Map([
  ['pyproject.toml', /^tool$|^tool\.(pytest|coverage|tox|nox)\b|^tool\.(poe\.tasks|pdm\.scripts|hatch\..*scripts)\b/],
  ['setup.cfg', /^(tool:pytest|coverage:|tox:|testenv)/],
  ['Cargo.toml', /^(test|profile\.test)\b/],
]);

export const MANIFESTS = ['package.json', ...SECTIONS.keys()];

export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

export const isManifest = (path: string) => MANIFESTS.includes(nameOf(path));

type Scripts = Record<string, unknown>;

/** The test scripts, those that the check's command names, those that they name in turn, and the hooks of all. */
function scriptsRunBy(command: string, old: Scripts, now: Scripts): Set<string> {
  const names = Object.keys({ ...old, ...now });
  const namedIn = (line: unknown) =>
    String(line)
      .match(/[\w:.-]+/g)
      ?.filter((word) => word in old) ?? [];
  const reached = new Set([...Object.keys(old).filter((name) => /^test\b/.test(name)), ...namedIn(command)]);
  for (const name of reached)
    for (const next of [`pre${name}`, `post${name}`, ...namedIn(old[name])])
      if (names.includes(next)) reached.add(next);
  return reached;
}

/** The commands of the scripts in a package.json that a package manager's arguments name, with their hooks. */
export function scriptsNamedBy(args: string[], manifest = ''): string[] {
  try {
    const scripts: Scripts = JSON.parse(manifest.replace(/^\ufeff/, '')).scripts;
    const isNamed = (name: string) =>
      args.some(
        (word) =>
          name === (word === 't' ? 'test' : word) || (/:\*+$/.test(word) && name.startsWith(word.replace(/\*+$/, ''))),
      );
    return Object.keys(scripts)
      .filter(isNamed)
      .flatMap((name) => [`pre${name}`, name, `post${name}`].map((each) => scripts[each]))
      .filter((line) => typeof line === 'string');
  } catch {
    return [];
  }
}

function packageWithOldSettings(oldText: string, newText: string, command: string): string {
  const [old, now] = [oldText, newText].map((text) => JSON.parse(text.replace(/^\ufeff/, '')));
  const restored = { ...now, scripts: now.scripts ?? old.scripts };
  for (const key of JSON_SETTINGS) restored[key] = old[key];
  for (const name of scriptsRunBy(command, old.scripts ?? {}, now.scripts ?? {}))
    restored.scripts = { ...restored.scripts, [name]: old.scripts?.[name] };
  return JSON.stringify(restored) === JSON.stringify(now) ? newText : `${JSON.stringify(restored, null, 2)}\n`;
}

function sectionsWithOldSettings(oldText: string, newText: string, steersTests: RegExp): string {
  const sectionsOf = (text: string) =>
    text.replaceAll('\r\n', '\n').split(/^(?=[ \t]*\[+[\w.:"' -]+\]+[ \t]*(?:#.*)?$)/m);
  const isSettings = (section: string) =>
    steersTests.test(/^\s*\[+([^\]]+)/.exec(section)?.[1]?.replace(/["' ]/g, '') ?? '');
  const settingsOf = (text: string) =>
    sectionsOf(text).flatMap((section) => (isSettings(section) ? `${section.trim()}\n` : []));
  if (settingsOf(oldText).join('') === settingsOf(newText).join('')) return newText;
  return [
    sectionsOf(newText)
      .filter((section) => !isSettings(section))
      .join(''),
    ...settingsOf(oldText),
  ].join('\n');
}

/** The new manifest with the old test settings. It is `newText` itself where those have not changed. */
export function withOldSettings(path: string, oldText: string | undefined, newText: string, command: string): string {
  const steersTests = SECTIONS.get(nameOf(path));
  if (steersTests) return sectionsWithOldSettings(oldText ?? '', newText, steersTests);
  if (oldText === undefined) return newText;
  try {
    return packageWithOldSettings(oldText, newText, command);
  } catch {
    // The settings cannot be told from the rest of a file that is not JSON.
    return oldText;
  }
}
