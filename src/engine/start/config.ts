/** The config of a Goal: what the starting commit has, with what the command line adds. */

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type ConfigEdit, editsForFlags } from '../../app/config/flags.ts';
import type { LoadedConfig } from '../../app/config/loaded.ts';
import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { parseConfig } from '../../app/config/parse.ts';
import { configTextAt } from '../../app/config/pin.ts';
import { withYamlValues } from '../../app/input/yaml-edit.ts';
import type { Session } from '../../app/session/session.ts';
import { invalid, refused } from '../../core/errors.ts';
import type { Config } from '../../core/model.ts';
import { same } from '../../core/model.ts';
import { commitTree, treeWithFile } from '../../git/merge.ts';
import { readUserFile } from '../../system/user-file.ts';
import { secretIn } from '../outgoing/known-secrets.ts';
import type { RunContext } from '../supervisor/context.ts';
import { chooseAgents } from './agents.ts';
import { commandLine } from './input.ts';
import { staticChecks } from './static-checks.ts';
import { commandsOfFlags, fromTop, toTop } from './subfolder.ts';
import { usualCommands } from './usual-commands.ts';

export const loadedFrom = (text: string | undefined): LoadedConfig =>
  text === undefined ? { config: {}, digests: [] } : parseConfig(text);

function workTreeText({ repo: { top } }: Session): string | undefined {
  return top && existsSync(join(top, CONFIG_PATH)) ? readUserFile(join(top, CONFIG_PATH), CONFIG_PATH) : undefined;
}

/** Says so when the user's own copy of the config is not the one that counts. It stops nothing. */
export function reportOtherConfig(run: RunContext, user: Session, config: Config, commit: string) {
  if (workTreeText(user) === undefined || same(user.config, config)) return;
  run.notice(
    `Your ${CONFIG_PATH} differs from the one that counts, at ${commit.slice(0, 10)}. To use yours, commit and push it, then run: loopx goal edit --config HEAD`,
  );
}

/** The edits that `--test`, `--setup` and `--build` ask for. With `isNew`, `--with` is written too; later it holds for one run. */
export async function flagChanges(
  run: RunContext,
  config: Config,
  commit: string,
  isNew: boolean,
): Promise<ConfigEdit[]> {
  return editsForFlags({ ...(await commandsOfFlags(run, commit)), with: isNew ? run.input.with : undefined }, config);
}

/** Without a check, "done" would be only the agent's word. */
async function offerUsualCheck(run: RunContext, user: Session, config: Config, commit: string) {
  const { input, hooks, clone } = run;
  const usual = await usualCommands(clone.session.repo.git, commit, clone.subfolder);
  const setup = input.setup ?? (config.setup ? undefined : usual?.setup);
  const offer = usual && `Should "${usual.test}" judge the work${setup && !input.setup ? `, after "${setup}"` : ''}?`;
  if (usual && offer && (await hooks.ask?.(offer, ['yes', 'no'])) === 'yes')
    return void Object.assign(input, { test: usual.test, setup });
  const message = `There is no check, so nothing could show that the work is done. ${usual ? `This project's usual one is "${usual.test}".` : 'Name the command that runs its tests.'}`;
  throw invalid(
    'no_checks',
    message,
    commandLine({ ...input, test: usual?.test ?? 'COMMAND', setup }, user.options.goal_id),
  );
}

/** On a first run, offers the project's lint and type checks beside its tests. Gives those that the person wants. */
async function offerStaticChecks(run: RunContext, commit: string): Promise<[name: string, command: string][]> {
  const { subfolder, repo } = run.clone;
  const typed = run.input.test?.trim() ?? '';
  // They belong to the folder in which the tests run.
  const [folder, test] = typed.startsWith(toTop(subfolder)) ? ['', fromTop(subfolder, typed)] : [subfolder, typed];
  const read = (path: string) => repo.git.maybe(['cat-file', 'blob', `${commit}:${posix.join(folder, path)}`]);
  const checks = Object.entries(await staticChecks(read, test)).flatMap(([name, command]): [string, string][] =>
    command ? [[name, fromTop(folder, command)]] : [],
  );
  if (checks.length === 0) return [];
  const commands = checks.map(([, command]) => `"${command}"`).join(' and ');
  if (run.hooks.ask)
    return (await run.hooks.ask(`Should all work also pass ${commands}?`, ['yes', 'no'])) === 'yes' ? checks : [];
  const entries = checks.map(([name, command]) => `${name}: { run: ${JSON.stringify(command)} }`).join(', ');
  run.notice(`Nothing will run ${commands}. For later Goals, add this to the checks in ${CONFIG_PATH}: ${entries}`);
  return [];
}

/** The config for a Goal that starts at a commit, as text, and whether that commit holds it already. */
export async function startingConfig(run: RunContext, user: Session, start: string) {
  const committed = configTextAt(run.clone.session.repo.git, start);
  const found = committed ?? workTreeText(user);
  const { config } = loadedFrom(found);
  const agents = await chooseAgents(run, user, config);
  const isFirstRun = Object.keys(config.checks ?? {}).length === 0;
  if (isFirstRun && !run.input.test) await offerUsualCheck(run, user, config, start);
  const more = isFirstRun ? await offerStaticChecks(run, start) : [];
  if (committed === undefined && found !== undefined)
    run.notice(`Your ${CONFIG_PATH} is not in the starting commit, so a copy becomes the first commit of the Goal.`);
  else reportOtherConfig(run, user, config, start);
  const changes = await flagChanges(run, config, start, true);
  for (const [name, command] of more) changes.push([['checks', name, 'run'], command]);
  const text = changes.length ? withYamlValues(found ?? '', changes) : (found ?? '');
  return {
    text,
    isCommitted: text === committed,
    /** The Goal changes the file, and the user has a version of their own. */
    replacesUsers: text !== committed && (workTreeText(user) ?? committed) !== committed,
    loaded: loadedFrom(text),
    agents,
    moreChecks: more.map(([name]) => name),
  };
}

/** A commit on top of another that changes only the config. */
export async function commitConfig({ clone: { session } }: RunContext, parent: string, text: string): Promise<string> {
  const kind = secretIn(session, text);
  if (kind)
    throw refused(
      'credential_refused',
      `The config seems to hold ${kind}, and would be pushed. Name a variable under "env" instead.`,
    );
  const tree = await treeWithFile(session.repo, parent, CONFIG_PATH, text);
  return commitTree(session.repo, {
    tree,
    parents: [parent],
    message: 'Configure loopx\n\nThese commands check the work, set up a work tree and start the agent.\n',
  });
}
