import { CONFIG_PATH } from '../../app/config/loaded.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid, refused } from '../../core/errors.ts';
import { isLogin } from '../../core/gate/authority.ts';
import { type GiteaSettings, given, same, unique } from '../../core/model.ts';
import { requirePerson } from '../../core/people.ts';
import { clip } from '../../core/text.ts';
import { codeUrl } from '../port/remotes.ts';
import { type ConfigFlags, editedConfig, writeConfig } from '../setup/config.ts';
import { labelOf, namesIn } from '../setup/input.ts';
import { Client } from './api/client.ts';
import { connect } from './connect.ts';
import { examine } from './doctor.ts';
import { addressOn, type RepositoryAddress, SERVER_SETTING, SET_UP_WITH_URL, serverToSetUp } from './server.ts';

export interface GiteaSetupInput extends ConfigFlags {
  /** The address of the server's front page. Unless set, an HTTP remote tells it. */
  url?: string;
  notify?: string[];
  /** An issue with this label becomes a Goal. Empty text turns that off. */
  label?: string;
}

function settingsFrom(input: GiteaSetupInput, old: GiteaSettings | undefined): GiteaSettings {
  const notify = namesIn(input.notify) ?? old?.notify ?? [];
  const bad = notify.find((name) => !isLogin(name));
  if (bad !== undefined)
    throw invalid('invalid_login', `"${clip(bad, 60)}" is not a login.`, 'loopx gitea setup --notify LOGIN');
  const label = input.label === undefined ? old?.label : labelOf(input.label, 'gitea');
  return { notify, posters: old?.posters ?? [], ...given({ label }) };
}

/** Asks without the token, so that it goes to nothing but a Gitea. One that wants a login says so in its own way. */
async function requireGitea(address: RepositoryAddress) {
  await new Client(address, undefined).get('/version').catch((error) => {
    if (error.code === 'gitea_forbidden' || error.code === 'gitea_token_invalid') return;
    if (error.facts?.status !== 404) throw error;
    throw invalid('not_on_gitea', `No Gitea or Forgejo answers at ${address.server}.`, SET_UP_WITH_URL);
  });
}

function configure(tx: Draft, wanted: GiteaSettings, poster: string): { gitea: GiteaSettings } {
  const { settings } = tx.state;
  const old = settings.gitea;
  const gitea = { ...wanted, posters: unique([...(old?.posters ?? []), poster]) };
  if (settings.github) requirePerson(tx, 'move the questions from GitHub to Gitea');
  if (gitea.label && gitea.label !== old?.label && tx.actor.kind === 'agent')
    requirePerson(tx, 'let labelled issues start work');
  if (!same(old, gitea)) tx.emit(undefined, 'gitea_set_up', { notify: gitea.notify });
  Object.assign(settings, { gitea, github: undefined });
  return { gitea };
}

/** Tries the token, records whom to tell, and ties the server to this clone. A refusal comes before any change. */
export async function setupGitea(session: Session, input: GiteaSetupInput = {}) {
  const server = serverToSetUp(session, input.url);
  const address = addressOn(server, codeUrl(session));
  if (!address) throw invalid('not_on_gitea', `This clone's remote is not a repository on ${server}.`, 'git remote -v');
  await requireGitea(address);
  const repository = await connect(session, address);
  const { config, text } = await editedConfig(session, input, 'gitea');
  const { wanted } = await session.read((tx) => ({ wanted: settingsFrom(input, tx.state.settings.gitea) }));
  if (!session.store.authority.remote)
    throw refused('state_is_local', 'The state is in this clone alone. Share it first.', 'loopx init --remote origin');
  if (wanted.label && !config.budget_usd) {
    const message = `A label lets any writer spend money, so each Goal needs a budget. Nothing was written. Run the command again with --budget USD.`;
    throw invalid('no_budget', message, 'loopx gitea setup --help');
  }
  const checks = await examine(repository, wanted);

  if (wanted.label) wanted.label = await repository.ensureLabel(wanted.label);
  const poster = await repository.user();
  const written = await session.write('gitea setup', input, (tx) => configure(tx, wanted, poster));
  await session.repo.git.text(['config', SERVER_SETTING, server]);
  if (text !== undefined) writeConfig(session, text);

  const warnings = [
    ...(written.warnings ?? []),
    ...checks.flatMap(({ status, message }) => (status === 'ok' ? [] : message)),
    ...(wanted.label && !config.checks ? ['No issue starts work until there is a check. Add one with --test.'] : []),
  ];
  const commit = [`git add ${CONFIG_PATH}`, 'git commit -m "Configure loopx"', 'git push'];
  const consent = wanted.label ? ['git config loopx.issues true'] : [];
  return {
    ...written,
    server,
    repository: repository.name,
    poster,
    files: text === undefined ? [] : [CONFIG_PATH],
    next: [...(text === undefined ? [] : commit), ...consent, 'loopx run --all'],
    warnings: warnings.length ? warnings : undefined,
  };
}
