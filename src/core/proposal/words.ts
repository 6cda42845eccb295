import { lowersDoneWhen, raisesLimit } from '../goal/edit.ts';
import { spendingLimitOf } from '../limits/ceiling.ts';
import type { Todo } from '../model.ts';
import { type AcceptanceItem, type Goal, unique } from '../model.ts';
import { differingKeys, type Fields, STAMPS } from '../protected.ts';
import { listed, oneLine, plural } from '../text.ts';
import { looseningsOf } from '../todo/fields.ts';
import type { RecordChange } from './change.ts';
import { without } from './fields.ts';
import { NOUN } from './links.ts';

/** One sentence. `loosens` marks what an agent may not do by itself, which is what a reviewer must not miss. */
interface Line {
  text: string;
  loosens?: boolean;
}

/** Fields and default values that a description of a change leaves out. */
const UNSAID = [...STAMPS, 'id', 'status', 'delivery'];
const USUAL = ['priority 2', 'kind user_gate'];

const LONGEST_TEXT = 200;
const MOST_ITEMS = 20;

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.length ? listed(value.map(shown), MOST_ITEMS) : 'none';
  if (value === undefined) return 'none';
  if (typeof value !== 'object') return /^[\w.:/*@-]{1,80}$/.test(String(value)) ? String(value) : quoted(value);
  const { text, check, slots, window } = value as AcceptanceItem & Goal['quota'];
  if (text) return `${quoted(text)}${check ? ` (check ${check})` : ''}`;
  return window ? `${slots} in ${window}` : oneLine(JSON.stringify(value), LONGEST_TEXT);
}

const quoted = (text: unknown) => `"${oneLine(String(text), LONGEST_TEXT)}"`;

/** How a list's items come and go: the words for one that comes, for one that goes, and whether its going loosens. */
const LISTS: Record<string, [gains: string, loses: string, loosens?: boolean]> = {
  depends_on: ['now waits for', 'no longer waits for'],
  checks: ['must now pass', 'need no longer pass', true],
  acceptance: ['gains the acceptance item', 'loses the acceptance item', true],
  blocks: ['now blocks', 'no longer blocks', true],
};

function edited(name: string, kind: RecordChange['kind'], key: string, before: Fields, after: Fields): Line[] {
  const [old, now] = [before[key], after[key]];
  const [gains, loses, loosens] = LISTS[key] ?? [];
  if (gains) {
    const [gained, lost] = [without(now as unknown[], old as unknown[]), without(old as unknown[], now as unknown[])];
    return [
      ...(gained.length ? [{ text: `${name} ${gains} ${shown(gained)}` }] : []),
      ...(lost.length ? [{ text: `${name} ${loses} ${shown(lost)}`, loosens }] : []),
    ];
  }
  if (key === 'defer_until')
    return [{ text: now ? `${name} is now deferred until ${now}` : `${name} is no longer deferred until ${old}` }];
  const raisesSpending = () => raisesLimit(spendingLimitOf(before), spendingLimitOf(after));
  const looser: Record<string, () => boolean> = {
    done_when: () => lowersDoneWhen(old as Goal['done_when'], now as Goal['done_when']),
    quota: () => {
      const [was, is] = [old, now] as [Goal['quota'], Goal['quota']];
      return is.slots > was.slots || is.window !== was.window;
    },
    budget_usd: raisesSpending,
    ceiling_usd: raisesSpending,
    max_turns: () => raisesLimit(old as number, now as number),
    into: () => old !== undefined,
    review: () => !now,
    stop_condition: () => old !== undefined,
    acceptance_by_agent: () => !now,
  };
  const rewords = kind === 'gates' && key !== 'pr' && old !== undefined;
  const weakens = kind === 'effects' || (kind === 'monitors' && key === 'condition');
  const loosensTodo =
    kind === 'todos' &&
    looseningsOf(before as unknown as Todo, { ...before, [key]: now } as unknown as Todo).length > 0;
  const text = `${name}: ${key} goes from ${shown(old)} to ${shown(now)}`;
  return [{ text, loosens: rewords || weakens || loosensTodo || looser[key]?.() }];
}

function linesOf({ kind, id, before, after }: RecordChange): Line[] {
  const record = after ?? before ?? {};
  const name = kind === 'effects' ? `the effect ${record.condition} of ${record.todo}` : `${NOUN[kind]} ${id}`;
  if (!after) return [{ text: `removes ${name}`, loosens: kind === 'effects' }];
  const keys = differingKeys(before ?? {}, after).filter((key) => !UNSAID.includes(key));
  if (before) return keys.flatMap((key) => edited(kind === 'todos' ? id : name, kind, key, before, after));
  if (kind === 'effects') return [{ text: `adds ${name}` }];
  const lead = ['title', 'question', 'objective', 'condition'].find((key) => key in after) ?? '';
  const details = keys.flatMap((key) => {
    const detail = `${key} ${shown(after[key])}`;
    return key === lead || detail === `${key} none` || USUAL.includes(detail) ? [] : detail;
  });
  return [{ text: `adds ${name}: ${quoted(after[lead])}${details.length ? ` (${details.join('; ')})` : ''}` }];
}

/** A field's new value, where the sentence about it has room only for its start. */
export interface WholeText {
  of: string;
  text: string;
}

function whole(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  const { text, check } = value as AcceptanceItem;
  return text ? `${text}${check ? ` (check ${check})` : ''}` : JSON.stringify(value);
}

/** All that `inWords` cuts short. Whoever accepts the changes accepts these too. */
export const wholeTexts = (changes: RecordChange[]): WholeText[] =>
  changes.flatMap(({ kind, id, before = {}, after }) =>
    differingKeys(before, after ?? before).flatMap((key) => {
      const items = [after?.[key]].flat().map(whole);
      const isCut = items.length > MOST_ITEMS || items.some(({ length }) => length > LONGEST_TEXT);
      return isCut ? { of: `${key} of ${NOUN[kind]} ${id}`, text: items.join('\n') } : [];
    }),
  );

/** A Gate, and in words one thing that it blocks. */
export interface GateBlock {
  gate: string;
  blocked: string;
}

/** A summary, then what loosens, then the rest. `lifted` names each Gate that stops holding something up. */
export function inWords(changes: RecordChange[], lifted: GateBlock[]): string[] {
  if (changes.length === 0) return ['changes nothing'];
  const verbOf = ({ before, after }: RecordChange) => (!before ? 'adds' : after ? 'changes' : 'removes');
  const counts = ['adds', 'changes', 'removes'].flatMap((verb) => {
    const nouns = Object.entries(NOUN).flatMap(([kind, noun]) => {
      const count = changes.filter((change) => change.kind === kind && verbOf(change) === verb).length;
      return count ? plural(count, noun) : [];
    });
    return nouns.length ? `${verb} ${nouns.join(' and ')}` : [];
  });
  const several = unique(changes.map(({ goal }) => goal)).length > 1;
  const lines = changes.flatMap((change) =>
    linesOf(change).map((line) => (several ? { ...line, text: `in ${change.goal}, ${line.text}` } : line)),
  );
  const loosening = lines.filter(({ loosens }) => loosens).map(({ text }) => `loosens: ${text}`);
  const gates = unique(lifted.map(({ gate }) => gate)).length;
  const summary = [...counts, `lifts ${gates ? plural(gates, 'Gate') : 'no Gate'}`];
  if (loosening.length) summary.push(`loosens ${plural(loosening.length, 'requirement')}`);
  return [
    summary.join(', '),
    ...lifted.map(({ gate, blocked }) => `lifts Gate ${gate} from ${blocked}`),
    ...loosening,
    ...lines.flatMap(({ loosens, text }) => (loosens ? [] : text)),
  ];
}
