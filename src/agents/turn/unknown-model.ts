/** Recognises the words in which hosts and providers refuse the name of a model. */

import { oneLine } from '../../core/text.ts';
import type { AgentResult } from './types.ts';

const REFUSALS = [
  /\bmodel.{0,250}\b(?:not (?:be )?found|not exist|not (?:available|supported)|is not a valid)/,
  /\b(?:unknown|invalid|unsupported|unavailable|no such|not a valid) model\b/,
  /model_?not_?found|model unavailable/,
  /not_found_error.{0,40}model/,
  /requested entity was not found/,
];

const REFUSAL = new RegExp(REFUSALS.map(({ source }) => source).join('|'), 'i');

/** The host's words, if a run failed for that reason. One that has used a tool had a model that works. */
export function unknownModelIn({ ok, error = '', limit, stopped, hasUsedTools }: AgentResult): string | undefined {
  const line =
    ok || limit || stopped || hasUsedTools ? undefined : error.split('\n').find((each) => REFUSAL.test(each));
  return line && oneLine(line, 400);
}
