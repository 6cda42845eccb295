/** Copies of scratch worlds that are slow to set up, by what they hold. They last for one test file. */
export const saved = new Map();
