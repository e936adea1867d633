import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as Api from '@duckdb/node-api';
import { DuckDbSession } from './duckdb-session.ts';

// The package is CommonJS, and `import` would first scan its 200 files for the names that they export.
const { DuckDBInstance } = createRequire(import.meta.url)('@duckdb/node-api') as typeof Api;

export interface DuckDbOptions {
  /** Such as `1GB`. Work past it spills to the temporary folder. */
  memoryLimit?: string;
  /** Where the instance makes a folder of its own, for spilled and scratch files. It must exist. */
  tempDir?: string;
  threads?: number;
}

/** An in-memory DuckDB instance, with threads, a memory limit and a temporary folder of its own. */
export class DuckDb implements AsyncDisposable {
  readonly #instance: Api.DuckDBInstance;
  readonly #folder: string;

  private constructor(instance: Api.DuckDBInstance, folder: string) {
    this.#instance = instance;
    this.#folder = folder;
  }

  static async open({ memoryLimit, tempDir = tmpdir(), threads }: DuckDbOptions = {}): Promise<DuckDb> {
    const folder = await mkdtemp(join(tempDir, 'rowsmith-'));
    try {
      const instance = await DuckDBInstance.create(':memory:', {
        autoinstall_known_extensions: 'false',
        autoload_known_extensions: 'false',
        // It turns a long IN list into a join, after which rows no longer come in order.
        disabled_optimizers: 'in_clause',
        temp_directory: join(folder, 'spill'),
        ...(memoryLimit && { memory_limit: memoryLimit }),
        ...(threads && { threads: String(threads) }),
      });
      return new DuckDb(instance, folder);
    } catch (error) {
      await rm(folder, { recursive: true });
      throw error;
    }
  }

  /** Aborting `signal` stops the session's running statement, which then throws the signal's reason. */
  async session(signal?: AbortSignal): Promise<DuckDbSession> {
    return DuckDbSession.open(await this.#instance.connect(), this.#folder, signal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#instance.closeSync();
    await rm(this.#folder, { recursive: true, force: true });
  }
}
