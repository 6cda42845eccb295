/** History is kept in buckets: files of many YAML documents. */

/** Reads files of one revision by path. */
export type ReadFiles = (paths: string[]) => (string | undefined)[];

export const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/'));

/** A bucket's documents by id, unparsed. Each starts with `---` and then its id; nested text is always indented. */
export function splitBucket(text = ''): Map<string, string> {
  const documents = text.split(/^---\r?\n/m).filter((document) => document.trim());
  return new Map(
    documents.map((document, index) => [
      /^(?:op_)?id: ['"]?([^'"\r\n]+)/m.exec(document)?.[1] ?? `#${index}`,
      document,
    ]),
  );
}

export const joinBucket = (documents: Iterable<string>) =>
  [...documents].map((document) => `---\n${document}`).join('');
