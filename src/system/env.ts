export type Env = Record<string, string | undefined>;

/** Windows spells the variable `Path`. Only `process.env` itself ignores the letter case, and a copy of it does not. */
export function withUsualPathName(env: Env, platform = process.platform): Env {
  if (platform !== 'win32') return env;
  const isPath = (name: string) => name.toUpperCase() === 'PATH';
  const entries = Object.entries(env);
  const PATH = env.PATH ?? entries.find(([name]) => isPath(name))?.[1];
  return { ...Object.fromEntries(entries.filter(([name]) => !isPath(name))), PATH };
}
