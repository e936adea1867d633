// Uploads a file, runs a recipe on it, follows the job, and writes the clean rows to standard output.
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { OperationResult } from '@urql/core';
import type { ResultOf } from 'gql.tada';
import { connect, dataOf } from './client.ts';
import { ImportRecipe, JobProgress, SubmitJob, UploadDataset } from './operations.ts';

const [server, username, filePath, recipePath] = process.argv.slice(2);
const password = process.env.PASSWORD;
if (!server || !username || !filePath || !recipePath || !password) {
  console.error('Usage: PASSWORD=… node main.ts URL USERNAME FILE RECIPE > clean.csv');
  process.exit(2);
}

const client = await connect(server, username, password);

const file = new File([await openAsBlob(filePath)], basename(filePath));
const { uploadDataset: dataset } = dataOf(await client.mutation(UploadDataset, { file }));

const text = await readFile(recipePath, 'utf8');
const { importRecipe: recipe } = dataOf(await client.mutation(ImportRecipe, { text }));

const input = { datasetId: dataset.id, recipeId: recipe.id };
const { submitJob: submitted } = dataOf(await client.mutation(SubmitJob, { input }));

const lastResult = await new Promise<OperationResult<ResultOf<typeof JobProgress>>>((resolve) => {
  client.subscription(JobProgress, { id: submitted.id }).subscribe((result) => {
    if (!result.hasNext) resolve(result);
    else if (result.data) console.error(`${result.data.jobProgress.status} ${result.data.jobProgress.progress}%`);
  });
});
const { status, error, report, download } = dataOf(lastResult).jobProgress;
if (!report || !download) throw new Error(error ?? `The job is ${status}.`);
console.error(`${report.status}, score ${report.score}: ${report.cleanRows} clean, ${report.rejectedRows} rejected`);

// The link carries its own token.
const response = await fetch(new URL(download.url, server));
if (!response.ok || !response.body) throw new Error(await response.text());
await pipeline(response.body, process.stdout);
