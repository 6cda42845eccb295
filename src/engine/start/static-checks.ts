/** The lint and type checks that a project has of its own. They are only ever offered to the user. */

export type StaticChecks = { lint?: string; types?: string };

type ReadFile = (path: string) => Promise<string | undefined>;

const SCRIPT_NAMES = {
  lint: /^((check|test)[:-])?lint([:-]check)?$/,
  types: /^((check|test|lint)[:-]types?|type[:-]?check|tsc)$/,
};

function scriptsIn(manifest: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(manifest.replace(/^\ufeff/, '')).scripts };
  } catch {
    return {};
  }
}

/** Leaves out a script that the tests run anyway, and one that changes files or never ends. */
function ofPackage(manifest: string, test: string): StaticChecks {
  const scripts = scriptsIn(manifest);
  const reached = new Set(test.split(/[\s"';&|]+/));
  for (const name of reached)
    for (const script of [`pre${name}`, name, `post${name}`].filter((each) => Object.hasOwn(scripts, each)))
      for (const word of [script, ...String(scripts[script]).split(/[\s"';&|]+/)]) reached.add(word);
  const manager = /^(pnpm|yarn|bun)\b/.exec(test)?.[1] ?? 'npm';
  const command = (pattern: RegExp) => {
    const names = Object.keys(scripts).filter((name) => pattern.test(name));
    const usable = names.find((name) => !/--(fix|write|watch)\b/.test(String(scripts[name])));
    return usable && !names.some((name) => reached.has(name)) ? `${manager} run ${usable}` : undefined;
  };
  return { lint: command(SCRIPT_NAMES.lint), types: command(SCRIPT_NAMES.types) };
}

/** They are started as pytest is, such as by `uv run`. */
async function ofPython(read: ReadFile, start: string): Promise<StaticChecks> {
  const project = (await read('pyproject.toml')) ?? '';
  const has = async (tool: string, file: string) =>
    project.includes(`[tool.${tool}`) || (await read(file)) !== undefined || (await read(`.${file}`)) !== undefined;
  return {
    lint: (await has('ruff', 'ruff.toml')) ? `${start}ruff check .` : undefined,
    types: (await has('mypy', 'mypy.ini')) ? `${start}mypy .` : undefined,
  };
}

/** `test` is the command that runs the tests, which tells what kind of project this is. */
export async function staticChecks(read: ReadFile, test: string): Promise<StaticChecks> {
  if (test.includes('pytest')) return ofPython(read, test.slice(0, test.indexOf('pytest')));
  if (/^go /.test(test)) return { lint: 'go vet ./...' };
  if (/^cargo /.test(test)) {
    const usesClippy =
      (await read('clippy.toml')) !== undefined || /lints\.clippy/.test((await read('Cargo.toml')) ?? '');
    return { lint: usesClippy ? 'cargo clippy' : undefined };
  }
  if (/^make /.test(test)) return { lint: /^lint *:/m.test((await read('Makefile')) ?? '') ? 'make lint' : undefined };
  return ofPackage((await read('package.json')) ?? '{}', test);
}
