/** Who may answer a Gate. Its `authority` lists roles and logins, and any one of them is enough. */

import { typedId } from '../ids.ts';
import { required } from '../text.ts';

/** What a person may do in the repository, from most to least. */
const ACCESS = ['admin', 'maintain', 'write', 'read'] as const;
export type Access = (typeof ACCESS)[number];

/** The roles that an authority can name, from highest to lowest, each with the least access that holds it. */
const ROLES: Record<string, { least: Access; words: string }> = {
  admin: { least: 'admin', words: 'an admin' },
  maintainer: { least: 'maintain', words: 'a maintainer' },
  write: { least: 'write', words: 'someone with write access' },
};

export const ROLE_NAMES = Object.keys(ROLES);

const roleNamed = (name: string) => (Object.hasOwn(ROLES, name) ? ROLES[name] : undefined);

export const isLogin = (name: string) => /^[a-z\d][\w.-]{0,39}$/i.test(name);

export const sameLogin = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** A typed role or login as it is stored. */
export const parseAuthority = (typed: string) =>
  roleNamed(typedId(typed)) ? typedId(typed) : required(typed, 'An authority').replace(/^@/, '');

/** The entries of an authority that name people. */
export const loginsIn = (authority: string[]) => authority.filter((name) => !roleNamed(name) && isLogin(name));

/** The roles that come with these: each role also holds every lower one. */
export const rolesHeldWith = (names: string[]) =>
  ROLE_NAMES.filter((_, rank) => ROLE_NAMES.slice(0, rank + 1).some((role) => names.includes(role)));

export const mayAnswer = (authority: string[], login: string, access: Access) =>
  authority.some((name) => {
    const role = roleNamed(name);
    return role ? ACCESS.indexOf(access) <= ACCESS.indexOf(role.least) : sameLogin(name, login);
  });

export const authorityInWords = (authority: string[]) =>
  authority.map((name) => roleNamed(name)?.words ?? name).join(' or ');
