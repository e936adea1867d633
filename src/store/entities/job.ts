import { defineEntity, p, type InferEntity } from '@mikro-orm/core';
import type { ResultLayout } from '../../domain/plan/result-layout.ts';
import type { SelectionCounts } from '../../engine/selections.ts';
import { identified } from './common.ts';
import { Dataset } from './dataset.ts';
import { jsonText } from './json-text.ts';
import { StoredRecipe } from './recipe.ts';
import { Version } from './version.ts';

export const JOB_STATUSES = ['QUEUED', 'PROCESSING', 'COMPLETED', 'BLOCKED', 'FAILED', 'CANCELLED'] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export const ACTIVE_STATUSES: JobStatus[] = ['QUEUED', 'PROCESSING'];
export const isActive = ({ status }: { status: JobStatus }): boolean => ACTIVE_STATUSES.includes(status);
export const hasRows = ({ status }: { status: JobStatus }): boolean => status === 'COMPLETED' || status === 'BLOCKED';

/** Where a finished job's rows are. */
export interface JobResult {
  layout: ResultLayout;
  parts: { file: string; counts: SelectionCounts }[];
  crossFailures: string | null;
}

export const Job = defineEntity({
  name: 'Job',
  tableName: 'jobs',
  properties: {
    ...identified,
    dataset: () => p.manyToOne(Dataset).mapToPk().deleteRule('cascade'),
    version: () => p.manyToOne(Version).mapToPk().deleteRule('cascade').index(),
    recipe: () => p.manyToOne(StoredRecipe).mapToPk().nullable().deleteRule('set null').index(),
    recipeName: p.text().nullable(),
    /** The recipe as it was at submission, in the form of a recipe file. */
    frozenRecipe: jsonText<unknown>().lazy(),
    submittedBy: p.text(),
    traceId: p.text(),
    status: p.enum(JOB_STATUSES),
    progress: p.smallint().default(0),
    updatedAt: p.datetime().index(),
    startedAt: p.datetime().nullable(),
    finishedAt: p.datetime().nullable(),
    errorCode: p.text().nullable(),
    errorMessage: p.text().nullable(),
    /** The queue's entry that may run it, and which of that entry's attempts may write. */
    ticket: p.uuid(),
    attempt: p.integer().nullable(),
    /** Names the plan that made its checkpoints. */
    planDigest: p.text().nullable(),
    result: jsonText<JobResult>().nullable().lazy(),
  },
  indexes: [
    { properties: ['createdAt', 'id'] },
    { properties: ['status', 'createdAt', 'id'] },
    { properties: ['dataset', 'createdAt', 'id'] },
  ],
});
export type Job = InferEntity<typeof Job>;
