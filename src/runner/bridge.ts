export { runBridge } from './loop/bridge.ts';
