// Runs the outside programs of the GitHub tests.
import { execFile } from 'node:child_process';

/** Runs a program with nothing of this machine's environment but the PATH. */
export const run = (program, args, { env, ...options }) =>
  new Promise((done) => {
    execFile(program, args, { ...options, env: { PATH: process.env.PATH, ...env } }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
