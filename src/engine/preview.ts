import type { PlanColumn } from '../domain/plan/plan-columns.ts';
import type { Plan } from '../domain/plan/plan.ts';
import type { Severity, Skipped } from '../domain/report.ts';
import { list, sql, type Sql } from '../domain/sql.ts';
import { cell, ROW, type Table } from '../domain/table.ts';
import type { DuckDbSession } from '../runtime/duckdb-session.ts';
import { applyPlan } from './apply.ts';
import { findCrossFailures } from './cross-row.ts';
import { readableRows } from './judge.ts';
import { refuseHugePage } from './page.ts';
import { withFlags } from './result-rows.ts';

export interface PreviewFailure {
  name: string;
  severity: Severity;
}

export interface PreviewCell {
  column: string;
  before: string | null;
  after: string | null;
  changed: boolean;
  /** The names of the rules that changed it, in order. */
  rules: string[];
  failures: PreviewFailure[];
}

export interface PreviewRow {
  row: number;
  rejected: boolean;
  failures: PreviewFailure[];
  cells: PreviewCell[];
}

export interface Preview {
  /** The columns after the rules, which each row's cells follow. */
  columns: string[];
  rows: PreviewRow[];
  changedRows: number;
  changedCells: number;
  rejectedRows: number;
  skipped: Skipped[];
}

interface Fetched {
  row: number;
  unreadable: boolean;
  after: (string | null)[];
  changed: (boolean | null)[];
  failed: (boolean | null)[];
}

/** Runs the plan on the first `limit` rows. A cross-row check sees only those, and whole-table checks do not run. */
export async function previewPlan(session: DuckDbSession, plan: Plan, table: Table, limit: number): Promise<Preview> {
  await session.run(sql`CREATE OR REPLACE TEMP TABLE head AS FROM ${table.relation} LIMIT ${limit}`);
  await refuseHugePage(session, sql`head`, table.columns.length);
  const applied = await applyPlan(session, plan, { ...table, relation: sql`head` });
  const crossChecks = plan.judgements.filter((judgement) => judgement.scope === 'CROSS_ROW');
  const crossFailures = await findCrossFailures(session, readableRows(plan, applied), crossChecks);
  const judgements = plan.judgements
    .filter((judgement) => judgement.scope !== 'TABLE')
    .filter(({ scope }) => scope === 'ROW' || crossFailures);

  const read = await session.rows<{ before: (string | null)[] }>(
    sql`SELECT [${list(plan.inputs.map((_, index) => cell(index)))}] AS before FROM head`,
  );
  const listOf = (values: (Sql | undefined)[]) => sql`[${list(values.map((value) => value ?? null))}]`;
  const fetched = await session.rows<Fetched>(sql`
    SELECT ${ROW} AS "row", ${plan.unreadable ?? false} AS unreadable, ${listOf(plan.outputs.map(({ value }) => value))} AS after,
      ${listOf(plan.steps.map(({ changed }) => changed))} AS changed, ${listOf(judgements.map(({ flag }) => flag))} AS failed
    FROM ${withFlags({ applied, crossFailures })} ORDER BY ${ROW}`);

  const readPlaces = new Map(plan.inputs.map(({ became }, index) => [became, index]));
  const rows = fetched.map(({ row, unreadable, after, changed, failed }, index): PreviewRow => {
    const steps = Map.groupBy(
      plan.steps.filter((_, place) => changed[place]),
      ({ target }) => target,
    );
    const failures = judgements.filter((_, place) => failed[place]);
    const blamed = Map.groupBy(
      failures.flatMap((failure) =>
        failure.column === null ? [] : failure.targets.map((target) => ({ failure, target })),
      ),
      ({ target }) => target,
    );
    const cellOf = (column: PlanColumn, place: number): PreviewCell => {
      const before = read[index]?.before[readPlaces.get(column) ?? -1] ?? null;
      const value = unreadable ? before : (after[place] ?? null);
      const rules = value === before ? [] : (steps.get(column) ?? []).map(({ name }) => name);
      return {
        column: column.name,
        before,
        after: value,
        changed: value !== before,
        rules,
        failures: (blamed.get(column) ?? []).map(({ failure }) => summary(failure)),
      };
    };
    return {
      row,
      rejected: failures.some(({ rejects }) => rejects),
      failures: failures.map(summary),
      cells: plan.outputs.map(cellOf),
    };
  });

  const changes = rows.map(({ cells }) => cells.filter(({ changed }) => changed).length);
  return {
    columns: plan.outputs.map(({ name }) => name),
    rows,
    changedRows: changes.filter(Boolean).length,
    changedCells: changes.reduce((sum, count) => sum + count, 0),
    rejectedRows: rows.filter(({ rejected }) => rejected).length,
    skipped: plan.skipped,
  };
}

const summary = ({ name, severity }: PreviewFailure): PreviewFailure => ({ name, severity });
