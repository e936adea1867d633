import type { PreviewCell, PreviewFailure, PreviewRow } from '../engine/preview.ts';
import type { TimedPreview } from '../services/preview.ts';
import { builder } from './builder.ts';
import { SeverityEnum } from './severity.ts';
import { SkippedType } from './report-parts.ts';

const PreviewFailureType = builder.objectRef<PreviewFailure>('PreviewFailure').implement({
  description: 'A check, or a rule that can reject rows, that a row fails.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Its name in a report.' }),
    severity: t.expose('severity', { type: SeverityEnum, description: 'ERROR rejects the row.' }),
  }),
});

const PreviewCellType = builder.objectRef<PreviewCell>('PreviewCell').implement({
  description: 'A cell before and after the rules.',
  fields: (t) => ({
    column: t.exposeString('column', { description: 'The column’s name after the rules.' }),
    before: t.exposeString('before', {
      nullable: true,
      description: 'The value as read; null in a column that a rule added.',
    }),
    after: t.exposeString('after', { nullable: true, description: 'The value after the rules.' }),
    changed: t.exposeBoolean('changed', { description: 'Whether the two differ.' }),
    rules: t.exposeStringList('rules', { description: 'The names of the rules that changed it, in order.' }),
    failures: t.expose('failures', { type: [PreviewFailureType], description: 'What it fails.' }),
  }),
});

const PreviewRowType = builder.objectRef<PreviewRow>('PreviewRow').implement({
  description: 'A row before and after the rules.',
  fields: (t) => ({
    row: t.exposeInt('row', { description: 'Its place among the data rows, from 1.' }),
    rejected: t.exposeBoolean('rejected', { description: 'Whether it would be set aside.' }),
    failures: t.expose('failures', { type: [PreviewFailureType], description: 'All that it fails.' }),
    cells: t.expose('cells', { type: [PreviewCellType], description: 'One for each column.' }),
  }),
});

export const PreviewType = builder.objectRef<TimedPreview>('Preview').implement({
  description: 'What a job would do to the first rows. UNIQUE sees only those, and whole-table checks do not run.',
  fields: (t) => ({
    columns: t.exposeStringList('columns', { description: 'The columns after the rules.' }),
    rows: t.expose('rows', { type: [PreviewRowType], description: 'The rows, in order.' }),
    changedRows: t.exposeInt('changedRows', { description: 'How many of them have a changed cell.' }),
    changedCells: t.exposeInt('changedCells', { description: 'How many cells changed.' }),
    rejectedRows: t.exposeInt('rejectedRows', { description: 'How many of them would be set aside.' }),
    skipped: t.expose('skipped', {
      type: [SkippedType],
      description: 'The optional rules and checks whose column is absent.',
    }),
    durationMs: t.exposeInt('durationMs', { description: 'How long the preview took.' }),
  }),
});
