/** How each kind of piece is found in a file's text, added to it and removed from it. */
import { parse, stringify } from 'smol-toml';
import type { Piece } from '../types.ts';
import * as json from './json.ts';

export interface Editor {
  /** The piece as it should be, in the form that `read` gives. */
  wanted: string;
  /** What stands in the piece's place, if anything. Throws on a file that the host could not read either. */
  read(text: string): string | undefined;
  add(text: string): string;
  remove(text: string): string;
}

/** The things that exist only because a piece needed them, and so go when they are empty again. */
export type Created = Set<string>;

const unix = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

const wholeFile = (wanted: string): Editor => ({
  wanted,
  read: (text) => unix(text) || undefined,
  add: () => wanted,
  remove: () => '',
});

const [BEGIN, END] = ['# loopx: begin', '# loopx: end'];
const BLOCK = new RegExp(`(\\r?\\n)?${BEGIN}[\\s\\S]*?${END}(\\r?\\n)?`);

function tomlTable(at: string[], value: Record<string, unknown>): Editor {
  const wanted = `${BEGIN}\n[${at.join('.')}]\n${stringify(value).trim()}\n${END}`;
  return {
    wanted,
    read(text) {
      const table = at.reduce<unknown>((node, key) => (node as Record<string, unknown>)?.[key], parse(unix(text)));
      return BLOCK.exec(unix(text))?.[0].trim() ?? JSON.stringify(table);
    },
    add(text) {
      const block = `${text && '\n'}${wanted}\n`;
      const next = text + (text.includes('\r\n') ? block.replaceAll('\n', '\r\n') : block);
      // An inline `mcp_servers = { ... }` cannot be extended; this throws before such a file is broken.
      parse(unix(next));
      return next;
    },
    remove: (text) =>
      text.replace(BLOCK, (block, lead = '', _end, offset) => {
        const joinsTwoLines = offset > 0 && text[offset - 1] !== '\n' && offset + block.length < text.length;
        return joinsTwoLines ? lead : '';
      }),
  };
}

function jsonMember(path: string, piece: Piece & { format: 'json' }, created: Created): Editor {
  const container = piece.item ? piece.at : piece.at.slice(0, -1);
  const levels = container.map((_key, index) => container.slice(0, index + 1));
  const nameOf = (at: string[]) => `${path}#${at.join('.')}`;
  const isBlank = (text: string) => text.trim() === '';
  const locate = (text: string) => {
    if (!piece.item) return piece.at;
    const list = json.valueAt(text, container);
    return [
      ...container,
      Array.isArray(list) ? list.findIndex((item) => JSON.stringify(item).includes('loopx host')) : -1,
    ];
  };
  return {
    wanted: JSON.stringify(piece.value),
    read: (text) => (isBlank(text) ? undefined : JSON.stringify(json.valueAt(text, locate(text)))),
    add(text) {
      if (isBlank(text)) created.add(nameOf([]));
      let next = isBlank(text) ? `${text}{}\n` : text;
      for (const at of levels.filter((level) => json.valueAt(next, level) === undefined)) {
        created.add(nameOf(at));
        next = json.insert(next, at.slice(0, -1), at.at(-1), at.length === piece.at.length ? [] : {});
      }
      return json.insert(next, container, piece.item ? undefined : piece.at.at(-1), piece.value);
    },
    remove(text) {
      let next = json.remove(text, locate(text));
      for (const at of levels.toReversed()) {
        const isEmpty = Object.keys(json.valueAt(next, at) ?? {}).length === 0;
        if (isEmpty && created.delete(nameOf(at))) next = json.remove(next, at);
      }
      const blank = next.replace(/^(\s*)\{\}\r?\n$/, '$1');
      return blank !== next && created.delete(nameOf([])) ? blank : next;
    },
  };
}

export function editorFor(path: string, piece: Piece, created: Created): Editor {
  if (piece.format === 'file') return wholeFile(piece.text);
  return piece.format === 'toml' ? tomlTable(piece.at, piece.value) : jsonMember(path, piece, created);
}
