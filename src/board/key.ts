import { createHash, randomInt, timingSafeEqual } from 'node:crypto';

/** Crockford's 32 letters and digits, of which no two look alike. */
const LETTERS = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/** 80 random bits, as four groups of four. */
export const newKey = () =>
  Array.from({ length: 4 }, () => Array.from({ length: 4 }, () => LETTERS[randomInt(32)]).join('')).join('-');

const normalisedKey = (key: string) =>
  key.toUpperCase().replace(/[\s-]/g, '').replace(/[IL]/g, '1').replaceAll('O', '0');
const hashOf = (key: string) => createHash('sha256').update(normalisedKey(key)).digest();

/** Letter case, spaces and dashes do not matter. */
export const isKey = (key: string, typed: string) => timingSafeEqual(hashOf(key), hashOf(typed));
