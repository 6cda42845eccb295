// A project on a real bare remote, with the stand-in as its GitHub.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { saved } from '../support/saved.js';
import { world as newWorld, project, World } from '../support/world.js';
import { BOT, startGitHub } from './stand-in/index.ts';

export { BOT };

/** Setting a scene takes some hundred git processes, so each is set once for a test file, and copied after that. */
async function restore({ copy, root, time, forge }) {
  const world = Object.assign(newWorld(), { count: 2 });
  cpSync(copy.root, world.root, { recursive: true });
  for (const clone of ['clone-1', 'clone-2']) {
    const file = join(world.root, clone, '.git', 'config');
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(basename(root), basename(world.root)));
  }
  world.setTime(time);
  const made = await around(world);
  Object.assign(made.github, structuredClone(forge));
  return made;
}

/**
 * The state and the stand-in share one clock, which `world.advance` moves. `bot` is a shallow clone with the
 * workflow's token. `flags` go to set-up. `prelude` takes further steps, and is told from others by its name.
 */
export async function scene({ notify = 'maintainer', flags = '', ...options } = {}, prelude = undefined) {
  const key = JSON.stringify([notify, flags, options, prelude?.name]);
  if (saved.has(key)) return restore(saved.get(key));
  const { world, repo } = await project({ remote: true, ...options });
  world.advance({ minutes: 1 });
  // The action needs no bundled runner, and so these tests need no build.
  if (notify) await repo.ok(`github setup --notify ${notify} --uses example/git-loopx@v1`, flags);
  if (notify) repo.push({}, 'Add the workflow');
  world.clone('--depth 1');
  const made = await around(world);
  await prelude?.(made);
  const copy = new World();
  cpSync(world.root, copy.root, { recursive: true });
  const { threads, comments, serial } = made.github;
  saved.set(key, {
    copy,
    root: world.root,
    time: world.env.LOOPX_NOW,
    forge: structuredClone({ threads, comments, serial }),
  });
  return made;
}

async function around(world) {
  const github = await startGitHub({ remote: world.remote.dir, now: () => new Date(world.env.LOOPX_NOW) });
  onTestFinished(() => github.stop());
  const repo = world.at('clone-1');
  const bot = world.at('clone-2').with({ ...github.env(), GITHUB_ACTIONS: 'true' });
  const keyed = (kind, thread) =>
    github.comments.filter((each) => each.body.startsWith(`<!-- loopx:${kind}`) && (!thread || each.thread === thread));
  const repliesTo = (comment) => keyed(`reply ${comment.id} `).map(({ body }) => body);
  return {
    world,
    repo,
    github,
    bot,
    sync: () => bot.ok('github sync'),
    head: () => world.remote.git('rev-parse loopx/state'),
    gate: async (id = 'g') => (await repo.ok(`gate show ${id}`)).gate,
    /** Our comments of one kind, such as `ask ` or `status`. */
    keyed,
    repliesTo,
    /** Comments, syncs, and gives the replies as one text. */
    async say(author, body, thread = 1) {
      const comment = github.comment(thread, author, body);
      await bot.ok('github sync');
      return repliesTo(comment).join('\nSECOND REPLY\n');
    },
    /** Pushes a branch with one commit, opens its PR, and goes back to main. */
    pull(branch, files = { [`${branch}.txt`]: branch }) {
      repo.git(`switch -q -c ${branch}`);
      repo.push(files);
      repo.git('switch -q main');
      return github.openPull({ branch });
    },
  };
}

/** The worked example, with Gate g asked on a PR. */
export async function asked(options) {
  const pr = 1;
  const made = await scene(options, async function ask({ repo, pull, sync }) {
    await repo.ok(`todo edit c --pr ${pull('json')}`);
    await sync();
  });
  return { ...made, pr };
}

export const issueConfig = (more) => ({
  '.loopx/config.yaml': JSON.stringify({ checks: { test: { run: 'test ! -e broken' } }, budget_usd: 5, ...more }),
});

/** A project with no Goal, in which the label `loopx` makes one of an issue. */
export const withLabel = (prelude) => scene({ plan: null, files: issueConfig(), flags: '--label loopx' }, prelude);

export const writes = (requests) => requests.filter(({ method }) => method !== 'GET');
