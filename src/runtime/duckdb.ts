import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as Api from '@duckdb/node-api';
import pLimit, { type LimitFunction } from 'p-limit';
import { DuckDbSession } from './duckdb-session.ts';

// The package is CommonJS, and `import` would first scan its 200 files for the names that they export.
const { DuckDBInstance } = createRequire(import.meta.url)('@duckdb/node-api') as typeof Api;

export const MEMORY_SIZE = /^(?=.*[1-9])\d{1,6}(\.\d+)? ?[MGT](i?B)?$/i;

const HARMFUL_OPTIMIZERS = [
  // Turns a long IN list into a join, after which rows no longer come in order.
  'in_clause',
  // Computes for every row what a later argument of `coalesce` needs for few.
  'common_subexpressions',
  // Takes time as the square of the columns: 14 s for 8,000.
  'projection_placement',
];

export interface DuckDbOptions {
  /** Such as `1GB`. Work past it spills to the temporary folder. */
  memoryLimit?: string;
  /** Where the instance makes a folder of its own, for spilled and scratch files. It must exist. */
  tempDir?: string;
  threads?: number;
  /** How many statements may run at once. Each holds one of Node's four worker threads, which files and passwords need too. */
  statements?: number;
}

/** An in-memory DuckDB instance, with threads, a memory limit and a temporary folder of its own. */
export class DuckDb implements AsyncDisposable {
  readonly #instance: Api.DuckDBInstance;
  readonly #folder: string;
  readonly #inTurn: LimitFunction;

  private constructor(instance: Api.DuckDBInstance, folder: string, statements: number) {
    this.#instance = instance;
    this.#folder = folder;
    this.#inTurn = pLimit(statements);
  }

  static async open({
    memoryLimit,
    tempDir = tmpdir(),
    threads,
    statements = Infinity,
  }: DuckDbOptions = {}): Promise<DuckDb> {
    const folder = await mkdtemp(join(tempDir, 'rowsmith-'));
    try {
      const instance = await DuckDBInstance.create(':memory:', {
        autoinstall_known_extensions: 'false',
        autoload_known_extensions: 'false',
        disabled_optimizers: HARMFUL_OPTIMIZERS.join(),
        temp_directory: join(folder, 'spill'),
        ...(memoryLimit && { memory_limit: memoryLimit.replace(/(?<=[MGT])$/i, 'B') }),
        ...(threads && { threads: String(threads) }),
      });
      return new DuckDb(instance, folder, statements);
    } catch (error) {
      await rm(folder, { recursive: true });
      throw error;
    }
  }

  /** Aborting `signal` stops the session's running statement, which then throws the signal's reason. */
  async session(signal?: AbortSignal): Promise<DuckDbSession> {
    const folder = await mkdtemp(join(this.#folder, 'scratch-'));
    const connection = await this.#instance.connect();
    await connection.run('SET enable_progress_bar = true; SET enable_progress_bar_print = false');
    return new DuckDbSession({ connection, folder, signal, inTurn: this.#inTurn });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#instance.closeSync();
    await rm(this.#folder, { recursive: true, force: true });
  }
}
