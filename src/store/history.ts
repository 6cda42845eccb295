import type { History } from '../core/draft.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { declaredFormat } from '../core/format.ts';
import { bucketPaths, donePath, type HistoryKind, receiptPath, SETTINGS_PATH } from '../core/layout.ts';
import type { Evidence, Receipt, Todo } from '../core/model.ts';
import { folderOf, type ReadFiles, splitBucket } from './buckets.ts';
import { formatOf } from './records.ts';
import { upgradeOf } from './upgrade/read.ts';
import { fromYaml } from './yaml.ts';

/** After this many single reads, one read of all buckets is cheaper. */
const SINGLE_READS = 6;
/** After this many folders, one read of the history of every Goal is cheaper. */
const FOLDER_READS = 4;

/** Finished Todos as JSON, by their stored text. A run reads them all for each turn, and YAML is slow to parse. */
const parsedTodos = new Map<string, string>();
const MOST_PARSED_TODOS = 5000;

/** The bucket files of one revision, read when asked for and parsed one document at a time. */
export class StoredHistory implements History {
  private readonly texts = new Map<string, string | undefined>();
  private readonly split = new Map<string, Map<string, string>>();
  private readonly todos = new Map<string, Todo>();
  private readonly foldersRead = new Set<string>();
  private singleReads = 0;
  /** The paths of all Goals' buckets by folder, once they have all been read. */
  private listing?: Map<string, string[]>;

  /** `readAllGoals` gives every bucket of finished Todos and evidence, by path. */
  constructor(
    private readonly read: ReadFiles,
    private readonly readAllGoals?: () => Map<string, string>,
  ) {}

  /** The settings come along with the first read, since they say which format the buckets are in. */
  load(paths: string[]) {
    const missing = [...paths, SETTINGS_PATH].filter((path) => !this.texts.has(path));
    for (const [index, text] of this.read(missing).entries()) this.texts.set(missing[index] as string, text);
  }

  text(path: string): string {
    if (!this.texts.has(path) && !this.isListed(path)) {
      if (++this.singleReads > SINGLE_READS) this.loadFolder(folderOf(path));
      if (!this.isListed(path)) this.load([path]);
    }
    return this.texts.get(path) ?? '';
  }

  private isListed(path: string) {
    return !!this.listing && path.startsWith('goals/');
  }

  /** Reads a folder of buckets, and returns the paths that may hold something. */
  private loadFolder(folder: string): string[] {
    if (this.readAllGoals && !this.listing && this.foldersRead.add(folder).size > FOLDER_READS) {
      this.listing = new Map();
      for (const [path, text] of this.readAllGoals()) {
        this.texts.set(path, text);
        this.listing.set(folderOf(path), [...(this.listing.get(folderOf(path)) ?? []), path]);
      }
    }
    if (this.isListed(folder)) return this.listing?.get(folder) ?? [];
    const paths = bucketPaths(folder);
    this.load(paths);
    return paths;
  }

  /** The text of each bucket that has been read so far. */
  textsRead(): string[] {
    return [...this.texts.values()].filter((text) => text !== undefined);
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
      (document === undefined ? undefined : this.parse<Todo>('done', path, document));
    if (todo) this.todos.set(`${goal}/${id}`, todo);
    return todo;
  }

  receipt(opId: string): Receipt | undefined {
    const document = this.documents(receiptPath(opId)).get(opId);
    return document === undefined ? undefined : this.parse<Receipt>('receipts', receiptPath(opId), document);
  }

  allFinished = (goal: string): Todo[] => this.all('done', `goals/${goal}/done`);
  allEvidence = (goal: string): Evidence[] => this.all('evidence', `goals/${goal}/evidence`);
  allReceipts = (): Receipt[] => this.all('receipts', 'receipts');

  private all<T>(kind: HistoryKind, folder: string): T[] {
    return this.loadFolder(folder).flatMap((path) =>
      [...splitBucket(this.text(path)).values()].map((document) => this.parse<T>(kind, path, document)),
    );
  }

  private parse<T>(kind: HistoryKind, file: string, document: string): T {
    const upgrade = upgradeOf(kind, declaredFormat(this.text(SETTINGS_PATH)));
    const known = kind === 'done' && !upgrade ? parsedTodos : undefined;
    const json = known?.get(document);
    if (json) return JSON.parse(json);
    const parsed = fromYaml(formatOf(kind), document, upgrade);
    if ('value' in parsed) {
      if (known && known.size < MOST_PARSED_TODOS) known.set(document, JSON.stringify(parsed.value));
      return parsed.value as T;
    }
    const line = this.text(file).slice(0, this.text(file).indexOf(document)).split('\n').length + parsed.line - 1;
    throw new LoopxError('blocked_health', `${file}:${line}: ${parsed.message}`, {
      exit: EXIT.refused,
      next: ['loopx doctor'],
      facts: { file, line },
    });
  }
}
