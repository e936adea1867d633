export interface Dialect {
  delimiter: string;
  isSpaced: boolean;
}

export interface RowValues {
  values: string[];
  /** Some quotes may be part of a value, or may enclose it, as in `"5" nail"`. */
  hasUnclearQuotes: boolean;
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at === -1 ? text.length : at;
}

/**
 * The values of a row that `RowScanner` found, by the same grammar. A field with text after its closing quote, such as
 * `"Big" deal`, comes from a program that quotes nothing, and is kept as it stands. CSV parsers refuse or change it.
 */
export function rowValues(text: string, { delimiter, isSpaced }: Dialect): RowValues {
  const row: RowValues = { values: [], hasUnclearQuotes: false };
  for (let start = 0, end = 0; start <= text.length; start = end + 1) {
    const afterSpace = text[start] === ' ' && delimiter !== ' ' ? start + 1 : start;
    const closing = text[afterSpace] === '"' ? closingQuote(text, afterSpace) : undefined;
    end = text.indexOf(delimiter, closing ?? start);
    if (end === -1) end = text.length;

    if (closing !== undefined && /^ *$/.test(text.slice(closing + 1, end))) {
      row.values.push(text.slice(afterSpace + 1, closing).replaceAll('""', '"'));
      continue;
    }
    const value = text.slice(isSpaced && start > 0 ? afterSpace : start, end);
    if (closing !== undefined) row.hasUnclearQuotes ||= value.trimEnd().endsWith('"') || value.includes(delimiter);
    row.values.push(value);
  }
  return row;
}
