import { previewPlan, type Preview } from '../engine/preview.ts';
import { partsTable } from '../formats/parts.ts';
import type { Context } from './context.ts';
import { resolveJobInput, type JobInput } from './job-input.ts';
import { checkPageSize } from './page.ts';

export interface TimedPreview extends Preview {
  durationMs: number;
}

export async function preview(context: Context, input: JobInput, limit: number): Promise<TimedPreview> {
  const start = performance.now();
  checkPageSize(limit, 'limit');
  const { version, plan } = await resolveJobInput(context, input, { evenIfInactive: true });

  await using session = await context.app.duckdb.session(context.signal);
  const paths: string[] = [];
  let rowsFetched = 0;
  for (const { file, rowCount } of version.parts) {
    if (rowsFetched >= limit) break;
    paths.push(await context.app.files.fetch(context.em, file, session.folder));
    rowsFetched += rowCount;
  }
  const shown = await previewPlan(session, plan, partsTable(version.shape, paths), limit);
  return { ...shown, durationMs: Math.round(performance.now() - start) };
}
