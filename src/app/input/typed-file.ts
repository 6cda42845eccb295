import { LoopxError } from '../../core/errors.ts';
import type { Format } from '../../core/shape.ts';
import { fromYaml, lineOf } from '../../store/yaml.ts';

/** A YAML file that a person wrote, validated, with the means to point at a line of it. */
export class TypedFile<T> {
  readonly value: T;

  constructor(
    format: Format<T>,
    readonly name: string,
    private readonly text: string,
    code: string,
  ) {
    const parsed = fromYaml(format, text, { typed: true });
    if ('message' in parsed)
      throw new LoopxError(code, `${name}:${parsed.line}: ${parsed.message}.`, {
        facts: { file: name, line: parsed.line },
      });
    this.value = parsed.value;
  }

  /** The same error with the file and line of `path`, or of the path that the error carries. */
  locate(error: unknown, path?: string[]): unknown {
    if (!(error instanceof LoopxError)) return error;
    const { path: carried, ...facts } = error.facts;
    if (!(path ?? carried)) return error;
    const line = lineOf(this.text, path ?? (carried as string[]));
    const { code, exit, next, action } = error;
    return new LoopxError(code, `${this.name}:${line}: ${error.message}`, {
      exit,
      next,
      action,
      facts: { ...facts, file: this.name, line },
    });
  }
}
