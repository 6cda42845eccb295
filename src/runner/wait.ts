export { waitForWork } from './loop/index.ts';
