import { createHash } from 'node:crypto';

/** A short fingerprint of a text. Pins and receipts store it, so it is part of the stored format. */
export const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 16);
