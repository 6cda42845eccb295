import { afterAll } from 'vitest';
import { saved } from './saved.js';

afterAll(() => {
  for (const { copy } of saved.values()) copy.remove();
  saved.clear();
});
