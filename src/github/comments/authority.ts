import { type Role, sameLogin } from '../api/model.ts';

const ROLES: Record<string, { holders: Role[]; words: string }> = {
  admin: { holders: ['admin'], words: 'an admin' },
  maintainer: { holders: ['admin', 'maintain'], words: 'a maintainer' },
  write: { holders: ['admin', 'maintain', 'write'], words: 'someone with write access' },
};

const roleNamed = (name: string) => (Object.hasOwn(ROLES, name) ? ROLES[name] : undefined);

export const isLogin = (name: string) => /^[a-z\d][\w-]{0,38}$/i.test(name);

/** The entries of an authority that name people. */
export const namedIn = (authority: string[]) => authority.filter((name) => !roleNamed(name) && isLogin(name));

export const holds = (authority: string[], login: string, role: Role) =>
  authority.some((name) => roleNamed(name)?.holders.includes(role) ?? sameLogin(name, login));

export const authorityInWords = (authority: string[]) =>
  authority.map((name) => roleNamed(name)?.words ?? name).join(' or ');
