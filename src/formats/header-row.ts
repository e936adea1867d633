type Cells = readonly (string | null | undefined)[];

/** More rows of one cell than this, above fewer wide ones, are a column. */
const MOST_TITLES = 20;

/**
 * The width of the table among rows of these widths: the greatest that a third of them have, or else the commonest.
 * Rows are more often short than long, so a width need not be in the majority.
 */
export function usualWidth(widths: readonly number[]): number {
  const groups = [...Map.groupBy(widths, (width) => width)].map(([width, { length }]) => ({ width, count: length }));
  const common = groups.filter(({ count }) => count > 1 && count >= widths.length / 3).map(({ width }) => width);
  if (common.length > 0) return Math.max(...common);
  return groups.sort((a, b) => b.count - a.count || b.width - a.width)[0]?.width ?? 1;
}

/** The rows with several cells; none, when they look like a few odd ones in a single column. */
export function wideRows<Row>(rows: readonly Row[], widthOf: (row: Row) => number): Row[] {
  const wide = rows.filter((row) => widthOf(row) > 1);
  const above = rows.indexOf(wide[0]!);
  // Rows of one cell are titles only if a table follows them.
  const isTable = wide.length > 1 && wide.length >= (rows.length - above) / 2;
  return above === 0 || (isTable && above <= Math.max(wide.length, MOST_TITLES)) ? wide : [];
}

/** Narrow rows at the top are no titles if they are the majority, and go on below the first of the wider ones. */
function tableWidth(widths: number[]): number {
  const [top = 1] = widths;
  const usual = usualWidth(widths);
  const isMajority = widths.filter((width) => width === top).length > widths.length / 2;
  return isMajority && widths.lastIndexOf(top) > widths.indexOf(usual) ? top : usual;
}

const filledPlaces = (cells: Cells): number[] => cells.flatMap((value, place) => (value?.trim() ? [place] : []));

const holdsNumber = (cells: Cells): boolean => cells.some((value) => /^[-+]?\d[\d.,]*$/.test(value?.trim() ?? ''));

/**
 * The width of a table that has fewer rows than its preamble, as a bank's statement for a quiet month has. Its header
 * is the first of the widest rows, and tells itself from surplus values by having no digit, above a row that has some.
 */
function widthUnderPreamble(rows: readonly Cells[]): number | undefined {
  const widest = rows.reduce((most, { length }) => Math.max(most, length), 0);
  const at = rows.findIndex(({ length }) => length === widest);
  const [names = [], ...below] = rows.slice(at);
  const isNarrowAbove = at <= MOST_TITLES && rows.slice(0, at).every((row) => filledPlaces(row).length <= widest / 2);
  const isTable = below[0]?.length === widest && usualWidth(rows.slice(at).map(({ length }) => length)) === widest;
  return isNarrowAbove && isTable && !/\d/.test(names.join('')) && /\d/.test(below[0]!.join('')) ? widest : undefined;
}

/**
 * Notes beside a padded table can make a data row the first to fill most columns. If the row at `found` looks like data,
 * names above it are the header, provided that most other rows keep within them.
 */
function namesAbove(found: number, rows: readonly Cells[], filled: number[][]): number {
  const below = filled.slice(found + 1).filter(({ length }) => length > 0);
  // In a table of words alone, the only sign of data is to stand amid other rows.
  const isAmidRows = below.length > 0 && filled.slice(0, found).filter(({ length }) => length > 1).length > 2;
  if (!holdsNumber(rows[found]!) && (!isAmidRows || rows.slice(found).some(holdsNumber))) return found;
  const header = filled.slice(0, found).findIndex((places, index) => {
    if (places.length < 2 || holdsNumber(rows[index]!)) return false;
    const named = new Set(places);
    const others = below.length > 0 ? below : filled.slice(index + 1, found).filter(({ length }) => length > 1);
    const within = others.filter((row) => row.length > places.length / 2 && row.every((place) => named.has(place)));
    return within.length > others.length / 2;
  });
  return header === -1 ? found : header;
}

/**
 * The index of the header among the first rows of a table: the first that fills more than half of the table's columns,
 * or all but the first. What stands above it is a title. Rows may be ragged, padded or blank; all blank gives -1.
 * Give a merged title as one cell.
 */
export function chooseHeaderRow(rows: readonly Cells[]): number {
  const filled = rows.map(filledPlaces);
  const used = rows.filter((_, index) => filled[index]!.length > 0);
  const widths = wideRows(used, ({ length }) => length).map(({ length }) => length);
  const usual = widthUnderPreamble(used) ?? tableWidth(widths);
  // A spreadsheet pads every row to its widest, so a column that is empty throughout says nothing of the table.
  const columns = new Set(filled.filter((_, index) => rows[index]!.length === usual).flat());
  const first = columns.values().reduce((least, place) => Math.min(least, place), Infinity);

  const header = filled.findIndex((places) => {
    const lacksOnlyFirst = places.length === columns.size - 1 && places[0]! > first && columns.has(places[0]!);
    return places.length > columns.size / 2 || lacksOnlyFirst;
  });
  return header === -1 ? filled.findIndex((places) => places.length > 0) : namesAbove(header, rows, filled);
}

/** The note for a table that starts at `start`, counted from 1. */
export function skippedAbove(start: number, unit: 'line' | 'row'): string[] {
  if (start <= 1) return [];
  return [`Skipped ${start === 2 ? `${unit} 1` : `${unit}s 1 to ${start - 1}`}, above the table.`];
}
