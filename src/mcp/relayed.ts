import { z } from 'zod';
import type { Session } from '../app/session/session.ts';
import { invalid } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import { TOOLS } from './tools.ts';

/** Makes a tool call that an agent's own server has sent on. No person sits at that agent's host. */
export function callTool(session: Session, name: string, input: unknown): Promise<string[]> {
  const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
  if (!tool) throw invalid('usage', `There is no tool "${clip(name, 80)}".`);
  return tool.run(session, z.strictObject(tool.input).parse(input), { ask: async () => [] });
}
