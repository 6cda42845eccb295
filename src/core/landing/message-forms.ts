/** A project may have rules for commit messages. These are the forms in which loopx offers one to its hooks. */

import { type Config, unique } from '../model.ts';
import { clip } from '../text.ts';

export interface Message {
  subject: string;
  body: string;
  trailers: string[];
}

const TRAILER = /^[A-Za-z][\w-]*: \S|^BREAKING CHANGE: /;
const CONVENTIONAL = /^[a-z]+(\([^)]*\))?!?: /;
const WIDTH = 72;

export function parseMessage(text: string): Message {
  const [subject = '', ...paragraphs] = text.trim().split(/\n(?:[ \t]*\n)+/);
  const last = paragraphs.at(-1)?.split('\n') ?? [];
  const trailers = last.every((line) => TRAILER.test(line)) ? last : [];
  return { subject, body: paragraphs.slice(0, trailers.length ? -1 : undefined).join('\n\n'), trailers };
}

/** Sign-offs come last, where commitlint looks for one. */
export function messageText({ subject, body, trailers }: Message): string {
  const isSignoff = (line: string) => Number(/^Signed-off-by:/i.test(line));
  const ordered = unique(trailers).sort((a, b) => isSignoff(a) - isSignoff(b));
  return `${[subject, body, ordered.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** A subject that has a type of Conventional Commits gets no second one. */
function withPrefix(message: Message, typed = ''): Message {
  const [prefix, { subject }] = [typed.trim(), message];
  const isType = CONVENTIONAL.test(`${prefix} `);
  if (!prefix || subject.startsWith(prefix) || (isType && CONVENTIONAL.test(subject))) return message;
  return { ...message, subject: `${prefix} ${isType ? subject.replace(/^\S+/, lowerIfWord) : subject}` };
}

const lowerIfWord = (word: string) => (/^\p{L}+$/u.test(word) ? word.toLowerCase() : word);

const wrapped = (text: string) => text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH}}|\\S+) +`, 'g'), '$1\n');

/** As commitlint wants it by default: a type, a short subject with no full stop, and no long line. */
function conventional(message: Message, prefix: string | undefined): Message {
  const { subject } = withPrefix(message, prefix ?? 'chore:');
  return { ...message, subject: clip(subject.replace(/\.+$/, ''), WIDTH), body: wrapped(message.body) };
}

export interface MessageRules {
  commit: Config['commit'];
  author: { name: string; email: string };
}

/** The first form is the one that the config asks for. An agent's own words get at most a prefix and a sign-off. */
export function messageForms(message: Message, { commit = {}, author }: MessageRules, isAgents = false): string[] {
  const signed = (each: Message) => ({
    ...each,
    trailers: [...each.trailers, `Signed-off-by: ${author.name} <${author.email}>`],
  });
  const forms = [withPrefix(message, commit.prefix), ...(isAgents ? [] : [conventional(message, commit.prefix)])];
  return unique([...(commit.signoff ? [] : forms), ...forms.map(signed)].map(messageText));
}
