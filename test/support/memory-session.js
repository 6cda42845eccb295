import { devNull } from 'node:os';
import { Identity } from '../../src/app/session/identity.ts';
import { Session } from '../../src/app/session/session.ts';

/** All that a session asks of a repository, as long as it needs no git. */
const REPO = {
  gitDir: devNull,
  config: new Map([
    ['user.name', 'maintainer'],
    ['user.email', 'maintainer@example.com'],
  ]),
};

/**
 * A session on a Machine, for the use cases that need no git. `workTree` is a Map that holds what a work tree keeps
 * in `.loopx/local/`. Nothing follows a write: nobody is notified, and there are no receipts.
 */
export class MemorySession extends Session {
  constructor(machine, workTree, options) {
    const clock = () => new Date(machine.time).toISOString();
    super({ env: {}, clock, ...options }, { repo: REPO, loaded: { config: {}, digests: [] }, launching: {} });
    this.machine = machine;
    this.workTree = workTree;
    this.local = { read: (name) => workTree.get(name), write: (name, value) => workTree.set(name, value) };
    this.identity = new Identity(this.local, this.options.env, this.options);
  }

  with(options) {
    return new MemorySession(this.machine, this.workTree, { ...this.options, ...options });
  }

  async peek(look) {
    return this.machine.view(this.context().actor, look);
  }

  view(_revision, look) {
    return this.peek(look);
  }

  async read(look) {
    return { ok: true, revision: this.machine.revision, ...(await this.peek(look)) };
  }

  async write(_command, _input, decide, present = (_, result) => result) {
    const { tx, result, wrote } = this.machine.commit(this.context().actor, decide);
    return { ok: true, revision: this.machine.revision, changed: wrote, ...present(tx, result), warnings: tx.warnings };
  }
}
