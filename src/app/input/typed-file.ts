import type { ErrorCode } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { type Format, faultIn, ordered, tidied } from '../../core/shape.ts';
import type { Position } from '../../store/yaml/position.ts';
import { readYaml, type YamlDocument } from './yaml-text.ts';

const START: Position = { line: 1, column: 1 };

/** A YAML file that a person wrote, validated, with the means to point at a place in it. */
export class TypedFile<T> {
  readonly value: T;

  constructor(
    format: Format<T>,
    readonly name: string,
    private readonly text: string,
    code: ErrorCode,
  ) {
    const refuse = (at: Position, message: string) => this.placed(at, new LoopxError(code, `${message}.`));
    const read = readYaml(text);
    if ('message' in read) throw refuse(read, read.message);
    const [document, another] = read.documents;
    if (another) throw refuse(START, 'the file holds several YAML documents; join them into one');
    const value = tidied(document?.value ?? {}, format.shape);
    const fault = faultIn(format, value);
    if (fault) throw refuse(document?.positionOf(fault.path) ?? START, fault.message);
    this.value = ordered(value, format.shape) as T;
  }

  /** The same error with the file, line and column of `path`, or of the path that the error carries. */
  locate(error: unknown, path?: string[]): unknown {
    if (!(error instanceof LoopxError)) return error;
    const steps = path ?? (error.facts.path as string[] | undefined);
    if (!steps) return error;
    // The text is read again, since its parsed form is too large to hold for an error that is rare.
    const [document] = (readYaml(this.text) as { documents: YamlDocument[] }).documents;
    return this.placed(document?.positionOf(steps) ?? START, error);
  }

  private placed({ line, column }: Position, error: LoopxError): LoopxError {
    const { code, exit, next, action } = error;
    const { path: _, ...facts } = error.facts;
    return new LoopxError(code, `${this.name}:${line}:${column}: ${error.message}`, {
      exit,
      next,
      action,
      facts: { ...facts, file: this.name, line, column },
    });
  }
}
