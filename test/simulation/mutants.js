// Faults that are planted on purpose. Each replaces one expression of src/, and names the promise that must then break.

const mutantsOf = (scenario, rows) =>
  rows.map(([name, file, from, to, caught]) => ({ scenario, name, file, from, to, caught }));

export const MUTANTS = [
  ...mutantsOf('agents', [
    ['a live claim stops nobody', 'core/frontier.ts', 'if («othersHold(todo)»)', 'false', 'One truth'],
    [
      'a turn from another work tree may write back',
      'core/turn/finish.ts',
      '«!known.includes(turn.id)»',
      'false',
      'One truth',
    ],
    [
      'an effect is taken on trust',
      'core/condition/effects.ts',
      "«judge(tx, g, effect.condition) !== 'met'»",
      'false',
      'Saying is not doing',
    ],
    ['unpushed code completes', 'core/todo/done.ts', 'if («done») requireShipped', 'false', 'Saying is not doing'],
    [
      'an agent may act as a person',
      'core/people.ts',
      '«byAgent(actor) && !actor.shared»',
      'false',
      'Identity is explicit',
    ],
    [
      'rejected work is forgotten',
      'core/gate/questions.ts',
      'if («!isRejected(gate)») continue;',
      'true',
      'No silent wait',
    ],
    [
      'a wake-up stamps the Goal',
      'core/turn/start.ts',
      'if («!decision.should_run») return',
      "!decision.should_run && (g.goal.objective += '.')",
      'Waiting is free',
    ],
    [
      'lists are left out of the files',
      'core/shape.ts',
      '«field.length === 0»',
      'field.length < 2',
      'A clone is a backup',
    ],
  ]),
  ...mutantsOf('run', [
    [
      'into is moved without a compare-and-swap',
      'engine/landing/lander.ts',
      'from: «tip»',
      'undefined',
      'Only forward',
    ],
    ['a failed check stops no landing', 'engine/landing/lander.ts', 'if («!failure»)', 'true', 'Only checked code'],
    [
      'a landing whose record was lost is not looked for',
      'engine/landing/batch.ts',
      '«landed && todo.code?.commit»',
      'false',
      'Exactly once',
    ],
    [
      'a Todo is done before it has landed',
      'core/todo/done.ts',
      '|| «awaitsLanding(g, todo)»',
      'false',
      'Exactly once',
    ],
    [
      'a job starts from a tip that lacks the last landing',
      'core/landing/land.ts',
      'g.progress.tip = «code.commit»',
      'g.progress.tip',
      'From landed work',
    ],
    [
      'a usage limit counts against the Todo',
      'engine/job/job-turn.ts',
      'excused: «true»',
      'false',
      'A limit is a wait',
    ],
    [
      'the reset of a usage limit is ignored',
      'core/limits/usage-limit.ts',
      '«Math.min(stated, LONGEST_WAIT_MS)»',
      '1',
      'A limit is a wait',
    ],
    ['open turns reserve nothing', 'core/limits/usage.ts', 'leftUsd(g) - «reserved»', '0', 'Within the budget'],
    [
      'a failed turn costs nothing',
      'core/turn/finish.ts',
      '«end.usage || !turn.runner»',
      '!failure',
      'Within the budget',
    ],
    [
      'max_turns asks nobody',
      'core/limits/questions.ts',
      '«(todo.turns ?? 0) < max_turns»',
      'true',
      'Turns are bounded',
    ],
    [
      'approving more turns grants none',
      'core/gate/answer.ts',
      "kind === 'stuck' || «kind === 'turns'»",
      'false',
      'Every answer leads somewhere',
    ],
    [
      'a request is noted and nothing more',
      'core/steering/requests.ts',
      'filter(({ answer }) => «!answer»)',
      'false',
      'Every request is answered',
    ],
    ['nobody misses the runners', 'core/wait/notices.ts', '«unattendedSince(g, now)»', 'undefined', 'No silent wait'],
  ]),
];
