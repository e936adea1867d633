// Writes schema.graphql from the code. With --check, it only exits with 1 if the file is stale.
import { readFile, writeFile } from 'node:fs/promises';
import { printSchema } from 'graphql';
import { schema } from '../src/resolvers/schema.ts';

const file = new URL('../schema.graphql', import.meta.url);
const text = `${printSchema(schema)}\n`;

if (!process.argv.includes('--check')) await writeFile(file, text);
else if ((await readFile(file, 'utf8').catch(() => '')) !== text) {
  console.error('schema.graphql is stale. Run: node scripts/write-schema.ts');
  process.exitCode = 1;
}
