import { resolve } from 'node:path';
import type { SessionOptions } from '../app/session/session.ts';
import type { Draft } from '../core/draft.ts';
import { LoopxError } from '../core/errors.ts';
import { choicesOf } from '../core/gate/answer.ts';
import { openGates } from '../core/gate/blocking.ts';
import { healthyGoal, selectGoalId } from '../core/goal/select.ts';
import { openSession } from '../open.ts';
import type { Invocation } from './command.ts';
import { ACCESS_FLAGS, type Command, type Flag, flagName, GLOBAL_FLAGS } from './command.ts';

export type Candidate = [word: string, description: string];

const TODO_FIELDS = ['todo', 'depends_on', 'blocks', 'by'];

/** What may stand in the last of `words`, which is being typed. With none, the shell offers file names. */
export async function complete(words: string[], { options, program }: Invocation): Promise<Candidate[]> {
  const { nouns, commandsOf } = program;
  // Bash splits `--flag=value` into three words.
  const typed = words.filter((word) => word !== '=');
  const current = words.at(-1) === '=' ? '' : (typed.pop() ?? '');
  const names: string[] = [];
  const given = new Map<string, string>();
  let commands: Command[] = [];
  let command: Command | undefined;
  let awaiting: string | undefined;
  const flags = () => {
    const all = { ...GLOBAL_FLAGS, ...(command && { ...ACCESS_FLAGS[command.access], ...command.flags }) };
    return new Map(
      Object.entries(all as Record<string, Flag>).map(([field, flag]) => [
        `--${flagName(field, flag)}`,
        { field, ...flag },
      ]),
    );
  };
  for (const word of typed) {
    if (word === '--') return [];
    if (awaiting) {
      given.set(awaiting, word);
      awaiting = undefined;
    } else if (word.startsWith('-')) awaiting = word === '-C' || flags().get(word)?.value ? word : undefined;
    else {
      if (names.push(word) === 1 && nouns.some(([noun]) => noun === word)) commands = await commandsOf(word);
      command ??= commands.find(({ name }) => name === names.join(' '));
    }
  }

  const place = { ...options, cwd: resolve(options.cwd, given.get('-C') ?? '.'), offline: true };
  const idsFor = (field = '') => idsInState(place, given.get('--goal-id'), field, names[2]);
  const candidates = async (): Promise<Candidate[]> => {
    const flag = flags().get(awaiting ?? '');
    if (awaiting) return flag?.choices?.map((choice) => [choice, '']) ?? idsFor(flag?.field);
    if (current.startsWith('-'))
      return [...flags()].map(([name, { help }]): Candidate => [name, help]).concat([['--help', 'show help']]);
    if (names.length === 0) return nouns;
    if (!command)
      return names.length > 1 ? [] : commands.map(({ name, summary }) => [name.replace(/^\S+ /, ''), summary]);
    const field = command.args?.[names.length - command.name.split(' ').length]?.field;
    return idsFor(field === 'id' ? names[0] : field);
  };
  return (await candidates()).filter(([word]) => word.startsWith(current.toLowerCase()));
}

/** Ids from the state as it was last fetched, since a key press must not wait for the network. */
async function idsInState(
  options: SessionOptions,
  goalId: string | undefined,
  field: string,
  gateId = '',
): Promise<Candidate[]> {
  const isGoal = field === 'goal' || field === 'goal_id';
  if (!isGoal && ![...TODO_FIELDS, 'gate', 'choice', 'agent_id', 'to'].includes(field)) return [];
  const idsIn = ({ state }: Draft, bound?: string): Candidate[] => {
    if (isGoal) return [...state.goals.values()].map(({ goal }) => [goal.id, goal.objective]);
    const g = healthyGoal(state, selectGoalId(state, goalId ?? bound));
    const gate = g.gates.get(gateId);
    if (field === 'choice')
      return (gate ? choicesOf(gate) : []).flatMap((choice) => (/^[\w.-]+$/.test(choice) ? [[choice, '']] : []));
    if (field === 'gate') return openGates(g).map(({ id, question }) => [id, question]);
    if (TODO_FIELDS.includes(field)) return [...g.todos.values()].map(({ id, title }) => [id, title]);
    return [...g.agents.keys()].map((id) => [id, '']);
  };
  try {
    const session = await openSession(options);
    return (await session.read((tx) => ({ ids: idsIn(tx, session.identity.goalId) }))).ids;
  } catch (error) {
    if (error instanceof LoopxError) return [];
    throw error;
  }
}
