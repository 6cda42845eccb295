/** Asks the user's package managers where they download from. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../system/env.ts';
import { findOnPath } from '../../system/programs.ts';
import { runCommand } from '../process/run.ts';
import type { UserHome } from './user-home.ts';
import { MANAGER_SETTINGS } from './user-settings.ts';

interface Manager {
  /** Files that show that a project uses it. */
  projectFiles: string[];
  /** Prints its settings. */
  question?: string[];
  /** The question runs none of a project's code, so it is asked in the project, whose own settings then count. */
  isSafeInProject?: boolean;
  /** Matches the lines of its answer, its settings and the environment that name a registry. */
  line: RegExp;
  /** What it uses besides, and does not print. */
  builtIn?: string[];
}

const PYTHON_FILES = ['pyproject.toml', 'requirements.txt', 'setup.py'];

const MANAGERS: Record<keyof typeof MANAGER_SETTINGS, Manager> = {
  npm: {
    projectFiles: ['package.json'],
    question: ['npm', 'config', 'list', '--json'],
    isSafeInProject: true,
    line: /^\s*"?(@[^:]+:)?registry"?\s*[:=]/,
  },
  pnpm: { projectFiles: ['pnpm-lock.yaml'], question: ['pnpm', 'config', 'get', 'registry'], line: /^https?:/ },
  yarn: {
    projectFiles: ['yarn.lock'],
    question: ['yarn', 'config', 'get', 'registry'],
    line: /^https?:|npmRegistryServer|^YARN_\w*REGISTRY/,
    builtIn: ['https://registry.yarnpkg.com'],
  },
  pip: {
    projectFiles: PYTHON_FILES,
    question: ['python3', '-m', 'pip', 'config', 'list'],
    line: /index-url|find-links/,
    builtIn: ['https://pypi.org', 'https://files.pythonhosted.org'],
  },
  uv: {
    projectFiles: PYTHON_FILES,
    line: /^\s*(url|(extra-)?index-url)\s*=|^UV_\w*INDEX(_URL)?=/,
    builtIn: ['https://pypi.org', 'https://files.pythonhosted.org'],
  },
  go: {
    projectFiles: ['go.mod'],
    question: ['go', 'env', 'GOPROXY'],
    line: /^https?:/,
    builtIn: ['https://sum.golang.org'],
  },
  cargo: {
    projectFiles: ['Cargo.toml'],
    line: /^\s*(registry|index)\s*=|^CARGO_REGISTRIES_\w+_INDEX=/,
    builtIn: ['https://index.crates.io', 'https://static.crates.io'],
  },
  gem: {
    projectFiles: ['Gemfile'],
    question: ['gem', 'sources'],
    line: /^https?:/,
    builtIn: ['https://index.rubygems.org'],
  },
};

const ANSWER_MS = 20_000;

export const urlsIn = (text: string): URL[] =>
  (text.match(/https?:\/\/[^\s"',|\\]+/g) ?? []).filter((url) => URL.canParse(url)).map((url) => new URL(url));

export class Registries {
  private readonly answers = new Map<string, Promise<URL[]>>();

  constructor(
    private readonly env: Env,
    private readonly home: UserHome,
    private readonly project: string,
    private readonly distrustsProject: boolean,
  ) {}

  /** Those of the managers that the project plainly uses. The others are slow to ask, and seldom needed. */
  ofProject(): Promise<URL[]> {
    return this.of(({ projectFiles }) => projectFiles.some((name) => existsSync(join(this.project, name))));
  }

  all(): Promise<URL[]> {
    return this.of(() => true);
  }

  private async of(isWanted: (manager: Manager) => boolean): Promise<URL[]> {
    const names = (Object.keys(MANAGERS) as (keyof typeof MANAGERS)[]).filter((name) => isWanted(MANAGERS[name]));
    for (const name of names) if (!this.answers.has(name)) this.answers.set(name, this.ask(name));
    return (await Promise.all(names.map((name) => this.answers.get(name) ?? []))).flat();
  }

  private async ask(name: keyof typeof MANAGERS): Promise<URL[]> {
    const { question, isSafeInProject, line, builtIn = [] } = MANAGERS[name];
    const lines = [
      ...MANAGER_SETTINGS[name].flatMap((file) => this.home.textOf(file)?.split('\n') ?? []),
      ...Object.entries(this.env).map(([variable, value]) => `${variable}=${value}`),
    ];
    if (question && findOnPath(question[0] as string, this.env))
      await runCommand({
        run: question,
        cwd: isSafeInProject && !this.distrustsProject ? this.project : '/',
        // Nothing is to be downloaded for the sake of an answer.
        env: { ...this.env, COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local', npm_config_update_notifier: 'false' },
        timeoutMs: ANSWER_MS,
        onLine: (text, stream) => stream === 'stdout' && lines.push(text),
      });
    return [...lines.filter((each) => line.test(each)), ...builtIn].flatMap(urlsIn);
  }
}
