import { agentVision, listAgents } from '../../app/agent/agent.ts';
import type { VisionInput } from '../../core/agent.ts';
import { oneLine } from '../../core/text.ts';
import { fields, table } from '../../render/layout.ts';
import { command, text, value } from '../command.ts';

export default [
  command({
    name: 'agent list',
    summary: 'List the agents of a Goal',
    example: 'loopx agent list',
    access: 'read',
    run: listAgents,
    text: ({ agents }) =>
      table(
        agents.map((agent) => [
          agent.id,
          agent.host_surface ?? '',
          agent.activity,
          agent.holds.length ? `holds ${agent.holds.join(', ')}` : '',
          agent.capabilities.join(', '),
          oneLine(agent.vision?.role ?? '', 60),
        ]),
      ) || 'There is no agent yet.',
  }),
  command({
    name: 'agent vision',
    summary: "Show or set an agent's Vision, which appears in each of its packets",
    example: 'loopx agent vision --agent-id builder --role "Keep the default output as it is"',
    access: 'write',
    flags: {
      role: text("the agent's direction"),
      acceptance: text('what good looks like'),
      replan_when: value('CONDITION', 'a Condition that calls a replan, or advice in prose'),
    },
    run: (session, input: VisionInput) => agentVision(session, input),
    text: ({ agent, vision }) =>
      fields({ Agent: agent.id, Role: vision.role, Acceptance: vision.acceptance, 'Replan when': vision.replan_when }),
  }),
];
