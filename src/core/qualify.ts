import { isCondition, splitCondition, watchedConditions } from './condition/condition.ts';
import { openGates } from './gate/blocking.ts';
import { type Card, type GoalState, given } from './model.ts';
import { listed, oneLine, plural, quotedIds } from './text.ts';
import { durationMs } from './time.ts';

/** What a host and the configured channels can do. */
export interface Means {
  host: string;
  /** The host keeps a goal going by itself, without loopx. */
  own_goal: boolean;
  wake: boolean;
  /** It stops waking the agent after this many days. */
  wake_days?: number;
  push: boolean;
  read_back: boolean;
  channels: string[];
}

export interface FieldVerdict {
  field: keyof Card;
  value?: string;
  /** `none`: it asks nothing of the set-up. `met`: the set-up can do it. `gap`: it cannot. `unknown`: it was not said. */
  verdict: 'none' | 'met' | 'gap' | 'unknown';
  reason: string;
  /** The command that closes the gap. */
  next?: string;
}

export interface Qualification {
  recommendation: 'conversation' | 'host_goal' | 'loopx';
  reasons: string[];
  /** Nothing that the work needs is missing. */
  ready: boolean;
  fields: FieldVerdict[];
}

/** The decisions that the Goal will need from a person, each in words or else false. */
function decisionsByKind(g: GoalState) {
  const { card, done_when, acceptance, acceptance_by_agent } = g.goal;
  const gates = openGates(g).map(({ id }) => id);
  const confirms = acceptance.length === 0 || acceptance_by_agent || acceptance.some(({ check }) => !check);
  return {
    gates: gates.length > 0 && `Gate ${quotedIds(gates)}`,
    onCard: isAffirmed(card?.authority) && `its decisions (${oneLine(card?.authority ?? '', 80)})`,
    reviews: done_when === 'merged' && 'reviews',
    confirmation: confirms && 'the confirmation of its acceptance',
  };
}

export const decisionsIn = (g: GoalState): string[] =>
  Object.values(decisionsByKind(g)).filter((need) => need !== false);

/** The Goal's card, with what it leaves out taken from the plan. */
export function cardOf(g: GoalState): Card {
  const { card, acceptance, stop_condition, done_when } = g.goal;
  const outside = watchedConditions(g).filter(
    (each) => each !== stop_condition && splitCondition(each)[0] !== 'todo_done',
  );
  const waits = [...outside, ...(done_when === 'merged' ? ['CI and review'] : [])];
  const { gates, reviews } = decisionsByKind(g);
  const derived = {
    external_wait: listed(waits, 3) || 'none',
    handoff: g.agents.size > 1 ? plural(g.agents.size, 'agent') : undefined,
    authority: [gates, reviews].filter(Boolean).join(', ') || 'none',
    acceptance:
      listed(
        acceptance.map(({ text }) => oneLine(text, 60)),
        3,
      ) || undefined,
    stop_condition,
  };
  return { ...given(derived), ...card };
}

/** Whether a field of the card says something other than "none". */
const isAffirmed = (text?: string) =>
  !!text?.trim() && !/^((no|none|nothing|nobody|never|false|n\/a)(?![\w-])|[0-]$)/i.test(text.trim());

const HOUR = 3_600_000;

/** A duration as people put it on a card: `3d`, `about 2 hours`, `2-3 days`, `overnight`. A range counts by its end. */
function lengthOf(text: string): number | undefined {
  try {
    return durationMs(text);
  } catch {
    const amount = /(\d+(?:\.\d+)?)\s*([mhdw])(?!o)/i.exec(text);
    if (amount) return Number(amount[1]) * durationMs(`1${amount[2]}`);
    const words = { 'month|week|days': 48, 'day|night': 12, hours: 3, 'hour|minute|session|turn': 0.5 };
    const hours = Object.entries(words).find(([pattern]) => new RegExp(pattern, 'i').test(text))?.[1];
    return hours && hours * HOUR;
  }
}

/** What holds while a field is left out. */
const DEFAULTS: Partial<Record<keyof Card, string>> = {
  authority: 'Define the Gate before the work starts, or say "none".',
  acceptance: 'Define the acceptance before the work starts.',
  baseline: 'Without one, claim no gain.',
  stop_condition: 'Define the stop before the work starts.',
};
const NEEDED_FIRST: (keyof Card)[] = ['authority', 'acceptance', 'stop_condition'];

/** Judges a card against the means, and recommends the lightest tool that is enough. */
export function qualify(card: Card, means: Means): Qualification {
  const { host, channels } = means;
  const length = card.duration ? lengthOf(card.duration) : undefined;
  const [long, days] = [(length ?? 0) > HOUR, (length ?? 0) > 8 * HOUR];
  const loop = 'loopx turn loop -- AGENT COMMAND';
  const finding = (field: keyof Card, verdict: FieldVerdict['verdict'], reason: string, next?: string): FieldVerdict =>
    card[field] === undefined
      ? { field, verdict: 'unknown', reason: [QUESTIONS[field], DEFAULTS[field]].filter(Boolean).join(' ') }
      : { field, value: card[field], verdict, reason, next };
  const outlastsHost = means.wake_days !== undefined && (length ?? 0) > means.wake_days * 24 * HOUR;
  function waking(field: keyof Card) {
    if (!means.wake) return finding(field, 'gap', `${host} does not wake the agent by itself, so a runner must.`, loop);
    if (!outlastsHost) return finding(field, 'met', `${host} can wake the agent again.`);
    return finding(
      field,
      'gap',
      `The loop of ${host} ends after ${means.wake_days} days, so a runner must go on.`,
      loop,
    );
  }
  const stated = (field: keyof Card, met: string, gap: string) =>
    /^(no|none|n\/a|-)?\.?$/i.test(card[field]?.trim() ?? '') ? finding(field, 'gap', gap) : finding(field, 'met', met);

  const fields = [
    length === undefined
      ? finding('duration', 'unknown', 'It names no length of time. Write it like 30m, 4h or 3d.')
      : long
        ? waking('duration')
        : finding('duration', 'none', 'It fits in one conversation.'),
    !isAffirmed(card.external_wait)
      ? finding('external_wait', 'none', 'Nothing outside is waited for.')
      : means.read_back
        ? waking('external_wait')
        : finding('external_wait', 'gap', `Nothing outside can be read back from inside ${host}.`, loop),
    isAffirmed(card.handoff)
      ? finding('handoff', 'met', 'The state branch carries notes and claims to the next agent.')
      : finding('handoff', 'none', 'One agent does all of it.'),
    !isAffirmed(card.authority)
      ? finding('authority', 'none', 'No decision is needed on the way.')
      : channels.length
        ? finding('authority', 'met', `A question reaches a person by ${listed(channels)}.`)
        : finding(
            'authority',
            'gap',
            means.push ? `${host} can ask only a person who is in the session.` : 'A question would reach nobody.',
            'loopx github setup --notify LOGIN',
          ),
    stated('acceptance', 'There is a test of being done.', 'Without acceptance, nobody can tell that it is done.'),
    stated('baseline', 'There is something to compare the result with.', 'Without a baseline, no gain can be shown.'),
    stated(
      'stop_condition',
      isCondition(card.stop_condition ?? '')
        ? 'loopx can watch it, and pause.'
        : 'It is advice, shown in every packet.',
      'Without a stop condition, only the quota bounds the work.',
    ),
  ];

  const signs = [
    isAffirmed(card.external_wait) && 'It waits for something outside, which a host would poll with model calls.',
    isAffirmed(card.handoff) && 'It changes hands, and a conversation does not carry over.',
    isAffirmed(card.authority) &&
      (long || length === undefined) &&
      'It needs a decision from a person who may be away.',
    long &&
      (days
        ? 'It lasts longer than a working day, so it must survive a lost session.'
        : 'It outlasts one conversation.'),
    long && !means.own_goal && `${host} has no goal feature of its own.`,
    outlastsHost && `It outlasts the loop of ${host}.`,
  ].filter((reason) => typeof reason === 'string');
  const open = fields.slice(0, 4).flatMap(({ field, verdict }) => (verdict === 'unknown' ? field : []));
  const recommendation = signs.length > 1 ? 'loopx' : long ? 'host_goal' : 'conversation';
  const reasons = [
    ...(signs.length ? signs : ['Nothing on the card outlives one conversation.']),
    ...(signs.length === 1
      ? [long ? `${host} can keep it going by itself.` : 'That alone is not enough for loopx.']
      : []),
    ...(signs.length < 2 && open.length ? [`The card leaves ${listed(open)} open, which could change that.`] : []),
  ];
  const needed = (each: FieldVerdict) => NEEDED_FIRST.includes(each.field) || each.verdict !== 'unknown';
  const ready =
    recommendation === 'conversation' ||
    fields.filter(needed).every(({ verdict }) => verdict === 'none' || verdict === 'met');
  return { recommendation, reasons, ready, fields };
}

/** What each field of the card asks. */
export const QUESTIONS: Record<keyof Card, string> = {
  duration: 'How long will it take?',
  external_wait: 'What outside does it wait for, such as CI or a release?',
  handoff: 'Does it pass between agents, machines or sessions?',
  authority: 'Which decisions need a person?',
  acceptance: 'What shows that it is done?',
  baseline: 'What is the result compared with?',
  stop_condition: 'When should it stop unfinished?',
};
