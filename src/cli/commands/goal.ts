import type { CloseInput } from '../../app/goal/close.ts';
import { applyPlan, editGoal, listGoals, pauseGoal, previewPlan, resumeGoal, showGoal } from '../../app/goal/goal.ts';
import { noteGoal, searchNotes } from '../../app/goal/notes.ts';
import type { GoalPlan } from '../../core/model.ts';
import { table } from '../../render/layout.ts';
import { notesText } from '../../render/notes.ts';
import { cell } from '../../render/width.ts';
import { command, dollars, list, number, text, toggle, value } from '../command.ts';
import { GOAL_FLAGS } from '../goal-flags.ts';
import { appliedText, goalInFull } from '../views/goal.ts';

type EditInput = Omit<GoalPlan, 'id' | 'quota'> & { pin?: string[]; config?: string; slots?: number; window?: string };

export default [
  command({
    name: 'goal apply',
    summary: 'Create or update a Goal from a plan file, in one commit',
    example: `loopx goal apply plan.yaml

# plan.yaml
goal:
  id: json
  objective: Add --format json
  acceptance: [{ text: The tests pass, check: test }]
todos:
  - { id: a, title: Implement the formatter }
  - { id: b, title: Add tests, depends_on: [a], checks: [test] }
gates:
  - { id: g, question: May the output change?, blocks: [a] }`,
    access: 'write',
    args: [{ field: 'file', help: 'the plan; - is standard input' }],
    flags: { dry_run: toggle('show what would change, and write nothing') },
    // A call that an agent sends through its runner holds the plan's text in place of the file.
    run: async (session, { dry_run, ...source }: { file: string; dry_run?: boolean }) =>
      dry_run ? previewPlan(session, source) : applyPlan(session, source),
    text: appliedText,
  }),
  command({
    name: 'goal list',
    summary: 'List all Goals',
    example: 'loopx goal list',
    access: 'read',
    run: listGoals,
    text: ({ goals }) =>
      table(
        goals.map(({ id, status, open, done, objective }) => [
          id,
          status,
          `${open} open, ${done} done`,
          cell(objective, 80),
        ]),
      ) || 'There is no Goal yet.',
  }),
  command({
    name: 'goal show',
    summary: 'Show a Goal',
    example: 'loopx goal show',
    access: 'read',
    args: [{ field: 'id', help: 'the Goal', optional: true }],
    run: (session, input: { id?: string }) => showGoal(session, input),
    text: goalInFull,
  }),
  command({
    name: 'goal edit',
    summary: "Change a Goal. A list replaces the old one, and loosening what completion needs is a person's act",
    example: 'loopx goal edit --done-when pushed',
    access: 'write',
    flags: {
      ...GOAL_FLAGS,
      assumptions: list('TEXT', 'something that the plan takes for granted', { name: 'assumption' }),
      slots: number('N', 'turns with progress in one window'),
      window: value('DURATION', 'the quota window'),
      overdue_after: value('DURATION', 'how long an outside wait lasts before a Gate asks'),
      budget_usd: dollars('start no new turn once this much is spent, or none', { name: 'budget', choices: ['none'] }),
      max_turns: number('N', 'ask a person once one Todo has had this many turns'),
      stall: value('DURATION', 'stop an agent that shows no output and no file change for this long'),
      config: value('COMMIT', "pin this commit's .loopx/config.yaml for `loopx run`; a person's act"),
      pin: list('CHECK', "take this work tree's definition of a check as the one that counts"),
    },
    async run(session, { slots, window, config, ...input }: EditInput) {
      const pinned = config && (await (await import('../../app/config/pin.ts')).configToPin(session, config));
      return editGoal(pinned ? session.withPinnedConfig(pinned) : session, {
        ...input,
        quota: { slots, window },
        config: pinned ? pinned.commit : undefined,
      });
    },
    text: goalInFull,
  }),
  command({
    name: 'goal note',
    summary: 'Leave a lesson that every later packet of the Goal carries',
    example: 'loopx goal note "The tests need TZ=UTC"',
    access: 'write',
    args: [{ field: 'text', help: 'the note', text: true }],
    flags: { standing: toggle("keep it for later Goals too, in the project's AGENTS.md") },
    run: noteGoal,
    text: ({ goal_id }) => `Noted on Goal "${goal_id}".`,
  }),
  command({
    name: 'goal notes',
    summary: 'Search the notes of the Goal, of all its Todos and of its answers, newest first',
    example: 'loopx goal notes timezone',
    access: 'read',
    args: [{ field: 'words', help: 'words that a note must hold; all notes if left out', optional: true, rest: true }],
    flags: { limit: number('N', 'how many to show; 50 unless set') },
    run: (session, input: { words?: string[]; limit?: number }) => searchNotes(session, input),
    text: notesText,
  }),
  command({
    name: 'goal pause',
    summary: 'Stop all agents from starting turns',
    example: 'loopx goal pause --reason "Release freeze"',
    access: 'write',
    flags: { reason: text('why') },
    run: (session, input: { reason?: string }) => pauseGoal(session, input),
    text: ({ goal_id }) => `Goal "${goal_id}" is paused.`,
  }),
  command({
    name: 'goal resume',
    summary: 'Let a paused Goal go on',
    example: 'loopx goal resume',
    access: 'write',
    run: resumeGoal,
    text: ({ goal }) => `Goal "${goal.id}" is ${goal.status}.`,
  }),
  command({
    name: 'goal close',
    summary: 'Run the final audit, and close the Goal if it passes',
    example: 'loopx goal close',
    access: 'write',
    flags: {
      abandon: toggle("close without the audit; a person's act"),
      reason: text('why it is abandoned'),
      met: list('FINDING', 'an acceptance item that you tried and found met, as "NUMBER: what you did and saw"'),
      unmet: list('FINDING', 'the same for one that is not met, which calls a replan'),
    },
    run: async (session, input: CloseInput) => (await import('../../app/goal/close.ts')).closeGoal(session, input),
    text: ({ goal }) => `Goal "${goal.id}" is closed: ${goal.outcome}.`,
  }),
];
