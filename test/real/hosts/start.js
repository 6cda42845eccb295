import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { killTree } from '../../../src/exec/process/tree.ts';

/** Starts a program that ends with the test, and with it everything that it started. */
export function start(command, args, options, stderr = 'inherit') {
  const child = spawn(command, args, { ...options, detached: true, stdio: ['pipe', 'pipe', stderr] });
  onTestFinished(() => killTree(child.pid));
  return child;
}
