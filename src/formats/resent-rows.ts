import { list, sql } from '../domain/sql.ts';
import { cell, FAULT, RAW, type Column, type Table } from '../domain/table.ts';
import { unguard, unguardText } from './formula-guard.ts';
import type { Consume } from './reader.ts';

const REJECTION_NAMES = ['_row', '_reasons', '_raw'];

/** The places of `_row`, `_reasons` and perhaps `_raw`, side by side after the data. Alone, each is a plain column. */
function rejectionColumns(columns: Column[]): number[] {
  const isAt = (first: number, offset: number) => columns[first + offset]?.name === REJECTION_NAMES[offset];
  const first = columns.findIndex((_, index) => isAt(index, 0) && isAt(index, 1));
  return first > 0 ? [0, 1, 2].filter((offset) => isAt(first, offset)).map((offset) => first + offset) : [];
}

/** Makes a file of rejected rows look like the file that they came from, so that it can be mended and sent again. */
export function withoutRejectionColumns<T>(consume: Consume<T>): Consume<T> {
  return (table, read) => {
    const dropped = rejectionColumns(table.columns);
    if (dropped.length === 0) return consume(table, read);

    const wasGuarded = read.format === 'csv';
    const kept = [...table.columns.entries()].filter(([index]) => !dropped.includes(index));
    const cells = kept.map(([from], to) => sql`${wasGuarded ? unguard(cell(from)) : cell(from)} AS ${cell(to)}`);
    const original: Table = {
      ...table,
      columns: kept.map(([, column]) => (wasGuarded ? { ...column, name: unguardText(column.name) } : column)),
      relation: sql`(SELECT ${list([...cells, ...(table.hasFaults ? [FAULT, RAW] : [])])} FROM ${table.relation})`,
    };
    const names = dropped.map((index) => table.columns[index]!.name).join(', ');
    const unguarded = wasGuarded ? ", and took off any ' before a formula" : '';
    const note = `These are rejected rows, sent again: ignored the columns ${names}${unguarded}.`;
    return consume(original, { ...read, notes: [...read.notes, note] });
  };
}
