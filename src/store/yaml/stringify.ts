import { type ScalarTag, stringify, type Tags } from 'yaml';

/** Characters that some YAML readers refuse or take for a line break. The library would write them as they are. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Text that the library or another reader gets wrong unless it is in double quotes on one line. */
const needsDoubleQuotes = (text: string) =>
  text.search(UNSAFE) >= 0 || (text.includes('\n') ? /^\s|\n[ \t]+\n*$/.test(text) : /\t|^=$/.test(text));

const doubleQuoted = (text: string) =>
  JSON.stringify(text).replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

const withSafeStrings = (tags: Tags): Tags =>
  (tags as ScalarTag[]).map((tag): ScalarTag => {
    if (tag.tag !== 'tag:yaml.org,2002:str') return tag;
    return {
      ...tag,
      stringify(item, ...rest) {
        const text = String(item.value);
        return needsDoubleQuotes(text) ? doubleQuoted(text) : (tag.stringify?.(item, ...rest) as string);
      },
    };
  });

/** A value in block style, with no folded lines and no aliases. Text that YAML 1.1 would misread is quoted. */
export const stringifyYaml = (value: unknown): string =>
  stringify(value, {
    compat: 'yaml-1.1',
    customTags: withSafeStrings,
    aliasDuplicateObjects: false,
    lineWidth: 0,
    singleQuote: true,
    doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY,
  });
