import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { serveBoard } from '../../src/board/board.ts';

const NAMED = { lt: '<', gt: '>', quot: '"', amp: '&' };

const unescaped = (markup) =>
  markup.replace(/&(?:#(\w+)|(\w+));/g, (_, code, name) => NAMED[name] ?? String.fromCharCode(`0${code}`));

/** What a page says, on one line. A span of colour does not part the words. */
export const wordsOf = (markup) =>
  unescaped(
    markup
      .replace(/<code>.*?<\/code>/g, (code) => code.replace(/<\/?span[^>]*>/g, ''))
      .replace(/<(style|script)[\s\S]*?<\/\1>|<[^>]*>/g, ' ')
      .replace(/\s+/g, ' '),
  );

/** The hidden fields of the first form for this act. */
export function formOf(markup, act) {
  const [form] = markup.match(new RegExp(`<form class="act" id="at_form_${act}_[\\s\\S]*?</form>`));
  const fields = [...form.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
  return Object.fromEntries(fields.map(([, name, value]) => [name, unescaped(value)]));
}

/** A board that reads the state anew for every request, and a client for it. */
export async function served(repo, options) {
  const pace = { freshMs: 0, rereadMs: 0, patienceMs: 60_000, staleMs: 120_000 };
  const board = await serveBoard(await repo.session({ clock: () => repo.env.LOOPX_NOW ?? new Date().toISOString() }), {
    canShowKey: true,
    pace,
    ...options,
  });
  onTestFinished(board.close);
  /** A path that starts with a slash leaves the secret out. */
  const ask = async (path, { body, ...more } = {}) => {
    const [response] = await once(request(new URL(path, board.url), { agent: false, ...more }).end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const view = async (route = '') => (await ask(`view?${route}`)).body;
  const own = { origin: new URL(board.url).origin, authorization: `Bearer ${board.key}` };
  return {
    ...board,
    ask,
    view,
    words: async (route) => wordsOf(await view(route)),
    act: (fields, headers) =>
      ask('act', { method: 'POST', headers: { ...own, ...headers }, body: String(new URLSearchParams(fields)) }),
  };
}
