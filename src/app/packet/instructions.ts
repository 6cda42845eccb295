import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { INSTRUCTION_FILES } from '../../core/steering/lessons.ts';

const FOR_CONTRIBUTORS = ['CONTRIBUTING.md', '.github/CONTRIBUTING.md', 'docs/CONTRIBUTING.md'];

/** A packet that names the files with the project's own rules. Each host reads only some of them by itself. */
export function withInstructions(packet: string, top: string | undefined): string {
  const firstOf = (names: readonly string[]) => names.find((name) => top && existsSync(join(top, name))) ?? [];
  const files = [INSTRUCTION_FILES, FOR_CONTRIBUTORS].flatMap(firstOf);
  return files.length
    ? packet.replace('\n', `\nFollow the project's own instructions in ${files.join(' and ')}.\n`)
    : packet;
}
