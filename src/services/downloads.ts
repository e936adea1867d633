import { columnsOfKind, type RowKind } from '../engine/result-rows.ts';
import { streamRows } from '../formats/write.ts';
import { ROW_FORMATS, type RowFormat } from '../formats/writers.ts';
import { tablesOf } from '../run/stored-rows.ts';
import { Dataset } from '../store/entities/dataset.ts';
import { Job } from '../store/entities/job.ts';
import type { Context } from './context.ts';
import { getById, notFound } from './find.ts';
import { findResult, storedResult } from './rows.ts';

const LINK_SECONDS = 300;

export interface DownloadRequest {
  job: string;
  kind: RowKind;
  format: RowFormat;
  rawCsv: boolean;
}

export interface DownloadLink {
  url: string;
  expiresAt: Date;
}

/** The link carries its own token, since a browser's download can send no header. It opens this one file and nothing else. */
export async function createDownloadLink({ app }: Context, request: DownloadRequest): Promise<DownloadLink> {
  const { token, expiresAt } = await app.tokens.sign('download', { ...request }, LINK_SECONDS);
  return { url: `/download?token=${token}`, expiresAt };
}

export interface Download {
  filename: string;
  mediaType: string;
  bytes: AsyncIterable<Buffer>;
}

export async function openDownload(context: Context, token: string): Promise<Download> {
  const { job, kind, format, rawCsv } = await context.app.tokens.verify<DownloadRequest>('download', token);
  const { name } = await getById(context, Dataset, (await getById(context, Job, job)).dataset);
  const result = await findResult(context, job);
  if (!result) throw notFound('finished job', job);

  const bytes = async function* () {
    await using session = await context.app.bulk.session(context.signal);
    const columns = columnsOfKind(result.layout, kind).map(({ column }) => column);
    yield* streamRows(session, columns, tablesOf(storedResult(context, session, result), kind), { format, rawCsv });
  };
  const { extension, mediaType } = ROW_FORMATS[format];
  return {
    filename: `${name.replaceAll(/[\\/\p{Cc}]/gu, '_')}-${kind.toLowerCase()}${extension}`,
    mediaType,
    bytes: bytes(),
  };
}
