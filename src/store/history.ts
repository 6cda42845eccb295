import type { History } from '../core/draft.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { bucketPaths, donePath, receiptPath } from '../core/layout.ts';
import type { Evidence, Receipt, Todo } from '../core/model.ts';
import type { Format } from '../core/shape.ts';
import { FORMATS } from './records.ts';
import { fromYaml } from './yaml.ts';

/** Reads files of one revision by path. */
export type ReadFiles = (paths: string[]) => (string | undefined)[];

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

/** After this many single reads, one read of all buckets is cheaper. */
const SINGLE_READS = 6;

/** The bucket files of one revision, read when asked for and parsed one document at a time. */
export class StoredHistory implements History {
  private readonly texts = new Map<string, string | undefined>();
  private readonly split = new Map<string, Map<string, string>>();
  private readonly todos = new Map<string, Todo>();
  private reads = 0;

  constructor(private readonly read: ReadFiles) {}

  load(paths: string[]) {
    const missing = paths.filter((path) => !this.texts.has(path));
    for (const [index, text] of this.read(missing).entries()) this.texts.set(missing[index] as string, text);
  }

  text(path: string): string {
    if (!this.texts.has(path))
      this.load(++this.reads > SINGLE_READS ? bucketPaths(path.slice(0, path.lastIndexOf('/'))) : [path]);
    return this.texts.get(path) ?? '';
  }

  documents(path: string): Map<string, string> {
    const documents = this.split.get(path) ?? splitBucket(this.text(path));
    this.split.set(path, documents);
    return documents;
  }

  finished(goal: string, id: string): Todo | undefined {
    const path = donePath(goal, id);
    const document = this.documents(path).get(id);
    const todo =
      this.todos.get(`${goal}/${id}`) ??
      (document === undefined ? undefined : this.parse(FORMATS.done, path, document));
    if (todo) this.todos.set(`${goal}/${id}`, todo);
    return todo;
  }

  receipt(opId: string): Receipt | undefined {
    const document = this.documents(receiptPath(opId)).get(opId);
    return document === undefined ? undefined : this.parse(FORMATS.receipts, receiptPath(opId), document);
  }

  allFinished = (goal: string): Todo[] => this.all(FORMATS.done, `goals/${goal}/done`);
  allEvidence = (goal: string): Evidence[] => this.all(FORMATS.evidence, `goals/${goal}/evidence`);
  allReceipts = (): Receipt[] => this.all(FORMATS.receipts, 'receipts');

  private all<T>(format: Format<T>, folder: string): T[] {
    const paths = bucketPaths(folder);
    this.load(paths);
    return paths.flatMap((path) =>
      [...splitBucket(this.text(path)).values()].map((document) => this.parse(format, path, document)),
    );
  }

  private parse<T>(format: Format<T>, file: string, document: string): T {
    const parsed = fromYaml(format, document);
    if ('value' in parsed) return parsed.value;
    const line = this.text(file).slice(0, this.text(file).indexOf(document)).split('\n').length + parsed.line - 1;
    throw new LoopxError('blocked_health', `${file}:${line}: ${parsed.message}`, {
      exit: EXIT.refused,
      next: ['loopx doctor'],
      facts: { file, line },
    });
  }
}
