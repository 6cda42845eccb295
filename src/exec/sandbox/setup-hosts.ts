import { replaceFile, textOf } from '../../system/files.ts';

/** The hosts that each `setup` command used on a commit that no agent had touched. A file keeps them for later runs. */
export class SetupHosts {
  private readonly byCommand: Map<string, string[]>;

  constructor(private readonly file: string) {
    try {
      this.byCommand = new Map(JSON.parse(textOf(file) ?? '[]'));
    } catch {
      this.byCommand = new Map();
    }
  }

  get all(): string[] {
    return [...new Set([...this.byCommand.values()].flat())];
  }

  knows(command: string): boolean {
    return this.byCommand.has(command);
  }

  /** Earlier hosts stay, since a command asks for less once its downloads are in the cache. */
  add(command: string, hosts: string[]) {
    this.byCommand.set(command, [...new Set([...(this.byCommand.get(command) ?? []), ...hosts])]);
    replaceFile(this.file, JSON.stringify([...this.byCommand]));
  }
}
