// Written by scripts/write-migration.ts.
import { Migration0001 } from './0001-first.ts';

export const migrations = [Migration0001];
