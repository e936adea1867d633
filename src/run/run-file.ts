import { writeFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import type { Recipe } from '../domain/recipe/recipe.ts';
import type { Report } from '../domain/report.ts';
import { verifyRecipe } from '../engine/verify.ts';
import { readFile, type ReadFileOptions } from '../formats/read.ts';
import { writeRows } from '../formats/write.ts';
import type { RowFormat } from '../formats/writers.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';
import type { OutputTarget } from './output-target.ts';
import { runTable } from './run-table.ts';
import { publishAll, StagedOutput } from './staged-output.ts';

export type Output = { target: OutputTarget } & (
  { content: 'clean' | 'rejected'; format: RowFormat } | { content: 'report'; format: 'json' }
);

export interface FileProgress {
  phase: 'apply' | 'judge' | 'write';
  /** How much of the phase is done, from 0 to 1. */
  fraction: number;
}

export interface FileRun {
  source: string | Readable;
  recipe: Recipe;
  /** These override the recipe's. */
  read: ReadFileOptions;
  outputs: Output[];
  rawCsv: boolean;
  onProgress?: (progress: FileProgress) => void;
}

export interface FileOutcome {
  report: Report;
  /** Cells that got a `'` so that a spreadsheet does not run them. */
  guardedCells: number;
}

/** Runs a recipe on a file. No output appears until all of them are written. */
export async function runFile(session: DuckDbSession, run: FileRun): Promise<FileOutcome> {
  const { source, recipe, outputs, rawCsv, onProgress } = run;
  await using cleanUp = new AsyncDisposableStack();
  const staged = new Map<Output, StagedOutput>();
  for (const output of outputs) staged.set(output, cleanUp.use(await StagedOutput.open(session, output.target)));

  await verifyRecipe(session, recipe);
  const { report, ...tables } = await readFile(session, source, { ...recipe.read, ...run.read }, (table, read) =>
    runTable(session, { recipe, table, read, onProgress }),
  );

  const rowsOf = ({ content }: Output) => (content === 'report' ? 0 : report[`${content}Rows`]);
  const rowsToWrite = outputs.reduce((sum, output) => sum + rowsOf(output), 1);
  let rowsWritten = 0;
  let guardedCells = 0;
  for (const [output, file] of staged) {
    const onWrite = (fraction: number) =>
      onProgress?.({ phase: 'write', fraction: (rowsWritten + fraction * rowsOf(output)) / rowsToWrite });
    await file.write(async (path) => {
      if (output.content === 'report') return writeFile(path, `${JSON.stringify(report, null, 2)}\n`);
      const written = await writeRows(
        session,
        tables[output.content],
        path,
        { format: output.format, rawCsv },
        onWrite,
      );
      guardedCells += written.guardedCells;
    });
    rowsWritten += rowsOf(output);
  }
  onProgress?.({ phase: 'write', fraction: 1 });

  await publishAll([...staged.values()], session.signal);
  return { report, guardedCells };
}
