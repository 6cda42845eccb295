export { type LoopReport, runLoop, runOnce } from './loop/index.ts';
