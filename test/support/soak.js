// CI must end within 15 minutes, so some long tests and the further rows of some tables run only in `npm run soak`.
import { test } from 'vitest';

export const IS_SOAK = !!process.env.LOOPX_SOAK;

export const soakTest = test.runIf(IS_SOAK);
