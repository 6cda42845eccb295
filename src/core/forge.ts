/** The sites on which loopx posts questions and takes answers. Rules ask whether something came from one, never which. */

import type { Delivery, Pull, Settings } from './model.ts';
import { shellWord } from './text.ts';

export const FORGE_TITLES = { github: 'GitHub', gitea: 'Gitea' };

/** It also names the forge's command, its settings, its channel, and the way by which its answers came. */
export type ForgeName = keyof typeof FORGE_TITLES;

export const FORGE_NAMES = Object.keys(FORGE_TITLES) as ForgeName[];

export const isForge = (channel: string | undefined) => FORGE_NAMES.some((name) => name === channel);

/** The forge that is set up. Setting one up takes the other's settings away. */
export const forgeOf = (settings: Settings) => FORGE_NAMES.find((name) => settings[name]);

export function forgeSettings(settings: Settings) {
  const name = forgeOf(settings);
  return name && settings[name];
}

/** The comment that carries a notice. */
export const forgePost = ({ posts }: Delivery) => posts?.findLast(({ channel }) => isForge(channel));

/** Opens a pull request in a browser. Only GitHub's addresses, which `gh` serves, have `/pull/` in them. */
export const viewCommand = ({ id, url }: Pull) =>
  url && !url.endsWith(`/pull/${id}`) ? `git web--browse ${shellWord(url)}` : `gh pr view ${id} --web`;

/** The files from which a forge runs code with the repository's secrets. A mirror may be on any of them. */
const CI_FOLDERS = [
  ...['.github/workflows', '.github/loopx', '.gitea/workflows', '.forgejo/workflows'],
  ...['.gitlab/ci', '.woodpecker'],
];
const CI_FILES = ['.gitlab-ci.yml', '.woodpecker.yml', '.woodpecker.yaml', 'bitbucket-pipelines.yml'];

/** A link or a submodule in the place of such a folder, or of its parent, counts too. */
export function isCiFile(path: string): boolean {
  const name = path.toLowerCase();
  const concerns = (folder: string) => `${name}/`.startsWith(`${folder}/`) || folder.startsWith(`${name}/`);
  return CI_FILES.includes(name) || CI_FOLDERS.some(concerns);
}
