import type { Limits } from '../../domain/limits.ts';
import type { InputFile } from '../input-file.ts';
import { assertUtf8 } from './encoding.ts';
import { noFindings, type Findings } from './findings.ts';
import { namedWidth, type Layout } from './layout.ts';
import { surveyRows } from './survey.ts';
import { tidyRows } from './tidy-rows.ts';

/** A file that DuckDB is sure to read right. */
export interface Source extends Findings {
  path: string;
  /** Its first line is no data. */
  hasHeader: boolean;
  /** Each row has two more fields, `_fault` and `_raw`. */
  isTidied: boolean;
}

/** DuckDB takes the kind of line end from the first one, even inside quotes, and misses a quote after a BOM. */
async function startsPlainly(file: InputFile, { header, body }: Layout, isPlain: boolean): Promise<boolean> {
  if (!header) return body.start === 0 && isPlain;
  return body.line === 2 && !/^\uFEFF ?"/.test(String(await file.bytes(0, 5)));
}

/**
 * Checks every row, and gives the file itself if it is regular, or else a tidy copy. None of this can be left
 * to DuckDB's strict mode, which without an error drops a surplus field that is empty and reads `"a" "b"` as `a b`.
 * Where its buffers meet, it also loses a bad row with all that follow, and puts blank lines into the next value.
 */
export async function prepareSource(file: InputFile, layout: Layout, limits: Limits): Promise<Source> {
  const { width, header, body, lineEnd } = layout;
  const regularity = layout.isSpaced ? 'unknown' : await surveyRows(file, layout, limits);
  const isPlain = regularity === 'plain';
  if (regularity !== 'unknown' && namedWidth(layout) === width) {
    const found = { ...noFindings(), filledWidth: width, end: file.size, isPlain, isTidied: false };
    if (await startsPlainly(file, layout, isPlain))
      return { ...found, path: file.path, hasHeader: header !== undefined };
    return { ...found, path: await file.derive(`header${lineEnd}`, file.chunks(body.start)), hasHeader: true };
  }
  if (regularity === 'unknown') await assertUtf8(file);
  const found = noFindings();
  const path = await file.derive('header\n', tidyRows(file, layout, limits, found));
  return { ...found, path, hasHeader: true, isTidied: true };
}
