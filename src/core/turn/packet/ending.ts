/** The end of a packet: what to do, and how to end the turn, in the terms of the way that it runs. */

import { blockingGates } from '../../gate/blocking.ts';
import { isRejected, redirects } from '../../gate/rejection.ts';
import { itemsToTry } from '../../goal/audit.ts';
import type { GoalState, Turn } from '../../model.ts';
import { hasNoTodoYet } from '../../replan.ts';
import { listed } from '../../text.ts';
import type { Place } from './place.ts';
import { steeringAdvice } from './steering.ts';

export interface Ending {
  g: GoalState;
  turn: Turn;
  place: Place;
  /** The flags that name the Goal and the agent. */
  identity: string;
}

type Lines = (string | false | undefined)[];

const finish = (identity: string) => `loopx turn finish ${identity} --summary "WHAT YOU DID AND WHY"`;
const addIdentity = ({ identity }: Ending) => `Give every loopx command ${identity}.`;

function todoEnding(ending: Ending): Lines {
  const { turn, place, identity } = ending;
  const { way, resultFile, summaryFile } = place;
  const ask = `Ask instead of guessing: loopx gate open "QUESTION" --blocks ${turn.todo}`;
  const remember =
    'A lesson for every later Todo: loopx goal note "TEXT" (with --standing, for later Goals too). Search all notes: loopx goal notes WORDS';
  if (way === 'tools') {
    return [
      `Use the loopx tools. Keep decisions with note (todo: "${turn.todo}"; with no todo, it is a lesson for every later Todo). Search all notes with status (search).`,
      `Instead of guessing, call ask (blocks: ["${turn.todo}"]), and end the turn with only a summary.`,
      'End the turn with turn_finish (summary, outcome: done), and loopx runs the checks. The outcome is partial if work remains, or stuck if you cannot get it to work.',
    ];
  }
  if (way === 'edits') {
    return [
      `Edit the files, ${summaryFile ? `write what you did and why to ${summaryFile}` : 'say what you did and why'}, and stop. loopx does the git steps and runs the checks for you.`,
      resultFile
        ? `Before you stop, write one of these lines to the result file, ${resultFile}:\noutcome: done  # it is complete\noutcome: partial  # work remains\noutcome: stuck  # you cannot get it to work\nquestion: "TEXT"  # to ask a person instead of guessing`
        : ask,
      remember,
    ];
  }
  return [
    addIdentity(ending),
    `Keep decisions: loopx todo note ${turn.todo} "TEXT". ${remember}`,
    `${ask} (then finish with no --done)`,
    'End the turn with this, and loopx runs the checks. If it is not done, put --outcome partial or stuck in place of --done:',
    `${finish(identity)} --done`,
  ];
}

function rejectionAdvice(g: GoalState): string | undefined {
  const blocking = blockingGates(g);
  const rejections = [...g.todos.values()].flatMap((todo) => blocking.of(todo)).filter(isRejected);
  if (rejections.length === 0) return undefined;
  return rejections.every(redirects)
    ? 'A rejected Todo stays blocked, even if edited. Add a new one that does what the person said instead, and have it supersede the old one.'
    : 'A rejected Todo stays blocked. Have a new one supersede it; loopx then asks the person about that.';
}

const PLAN_IN_TERMS = {
  commands: {
    add: 'loopx todo add "TITLE" --id ID --body "TEXT" [--depends-on ID]... [--check NAME]...',
    change: 'loopx todo edit ID --body "TEXT"\nloopx todo supersede OLD --by NEW',
    accept: 'loopx goal edit --acceptance "TEXT" [--acceptance "TEXT"]...',
    assume: 'loopx goal edit --assumption "TEXT" [--assumption "TEXT"]...',
    reply:
      'loopx todo drop ID  # or, for landed work and all that builds on it: loopx todo revert ID\nYour summary is the answer to the person.',
  },
  tools: {
    add: 'Call plan with todos: [{ id, title, body, depends_on, checks }].',
    change: 'It changes a Todo by its id, and replaces one with supersede: [{ id: OLD, by: NEW }].',
    accept: 'Give it acceptance: ["TEXT"] too.',
    assume: 'Give it assumptions: ["TEXT"] too.',
    reply: 'Your summary is the answer to the person.',
  },
  file: {
    add: 'todos:\n  - { id: ID, title: "TITLE", body: "TEXT", depends_on: [ID], checks: [NAME] }',
    change: '  # The id of an open Todo changes it.\nsupersede: [{ id: OLD, by: NEW }]  # only to replace one',
    accept: 'goal:\n  acceptance: ["TEXT"]',
    assume: '  assumptions: ["TEXT"]',
    reply:
      'drop: [ID]  # unwanted work; loopx reverts what has landed. What builds on it stays: name that too, or adapt it in a Todo\nreply: "TEXT"  # always: tell the person what you changed, or why nothing had to',
  },
};

/** On the command line a Todo can only be held to more. Its agent can still give a reason. */
const proofAdvice = (hasField: boolean) =>
  `Changed code needs a test that fails without it, or its agent's reason, so keep a change and its test in one Todo. ${hasField ? 'Set prove: true where no reason will do, as for a bug, and prove: false for a pure refactor.' : 'Add --prove where no reason will do, as for a bug.'}`;

function planEnding(ending: Ending): Lines {
  const { g, turn, place, identity } = ending;
  const { way, resultFile } = place;
  const inFile = way === 'edits' && !!resultFile;
  const terms = PLAN_IN_TERMS[inFile ? 'file' : way === 'tools' ? 'tools' : 'commands'];
  const needsAcceptance = g.goal.acceptance.length === 0 && g.todos.size + g.progress.done === 0;
  const [isFirst, steering] = [hasNoTodoYet(g), steeringAdvice(g, turn)];
  const steps = [
    terms.add,
    g.todos.size > 0 && terms.change,
    needsAcceptance || steering ? terms.accept : isFirst && inFile && 'goal:',
    (isFirst || (steering && g.goal.assumptions)) && terms.assume,
    steering && terms.reply,
  ];
  const advice = [
    'Read the code, and change no file. Plan small Todos that can run side by side: each is one turn of work, with its own tests, in files that the others leave alone where they can. Its body is all that a new agent knows, so say what to change, where, and how to tell that it works. Give it a check, if none applies yet, and only the dependencies whose work it needs: sharing a file is none. Ids are lower-case words with hyphens.',
    proofAdvice(inFile || way === 'tools'),
    needsAcceptance && 'The Goal has no acceptance yet. Write a few items that somebody could try at the end.',
    isFirst &&
      'List what you had to assume where the request leaves a choice open. The person reads that with the plan.',
    steering,
    rejectionAdvice(g),
  ];
  if (inFile)
    return [
      ...advice,
      `Write the plan to ${resultFile} as YAML, and stop:`,
      ...steps,
      'To ask a person instead, write only: question: "TEXT"',
    ];
  if (way === 'tools')
    return [
      ...advice,
      ...steps,
      'Instead of guessing, call ask (blocks_goal: true). End the turn with turn_finish (summary).',
    ];
  return [
    ...advice,
    addIdentity(ending),
    ...steps,
    'Ask instead of guessing: loopx gate open "QUESTION" --blocks-goal',
    `End the turn with:\n${finish(identity)}`,
  ];
}

function auditEnding({ g, place, identity }: Ending): Lines {
  const { way, resultFile } = place;
  const close = `loopx goal close ${identity}`;
  const [request, ...numbers] = itemsToTry(g).map(({ name }) => name);
  if (!request)
    return [
      `Nothing is open, and nothing is left to try. End the final audit with ${way === 'tools' ? 'the tool close.' : `this:\n${close}`}`,
    ];
  const items = numbers.length ? `, and acceptance item${numbers.length > 1 ? 's' : ''} ${listed(numbers, 20)},` : '';
  const task = `This is the final audit. Try the request itself${items} as a user would: run the program. The request is the objective with all that a person said later, and later words outrank earlier ones. Passing tests do not show that it is met, and neither does any summary. Change no file: what is not met becomes new Todos. For each item, report the command that you ran and what it printed. Leave out an item that you could not try.`;
  const examples = [request, ...numbers.slice(0, 1)];
  if (resultFile)
    return [
      task,
      `Write this to ${resultFile} as YAML, with met: false where it is not, and stop:\nfindings:`,
      ...examples.map((item) => `  - { item: ${item}, met: true, saw: "WHAT YOU DID AND SAW" }`),
    ];
  if (way === 'tools')
    return [
      task,
      `End the turn with the tool close: findings: [{ item: "request"${numbers.length ? ' or a number' : ''}, met: true or false, saw: "WHAT YOU DID AND SAW" }].`,
    ];
  return [
    task,
    'End the turn with this, giving --met or --unmet once for each item. It records them, and exits 3 if a person must confirm or a replan follows:',
    [close, ...examples.map((item) => `--met "${item}: WHAT YOU DID AND SAW"`)].join(' '),
  ];
}

const ENDINGS = { todo: todoEnding, replan: planEnding, audit: auditEnding };

export const endingOf = (ending: Ending) => ENDINGS[ending.turn.kind](ending).filter(Boolean).join('\n');
