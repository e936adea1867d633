import { RowsmithError } from './errors.ts';
import { grouped, quoted } from './wording.ts';

const MEGABYTE = 2 ** 20;

/** The largest table that is read. */
export interface Limits {
  maxColumns: number;
  maxRowBytes: number;
}

export const DEFAULT_LIMITS: Limits = { maxColumns: 16_384, maxRowBytes: 16 * MEGABYTE };

type Environment = Record<string, string | undefined>;

function setting(environment: Environment, name: string, form: RegExp, example: string): number | undefined {
  const given = environment[name]?.trim();
  if (!given) return undefined;
  if (form.test(given)) return Number.parseInt(given);
  throw new RowsmithError('INVALID_SETTING', {
    problem: `${name} cannot be ${quoted(given)}.`,
    fix: `Give ${example}.`,
  });
}

export function limitsFrom(environment: Environment): Limits {
  const columns = setting(environment, 'ROWSMITH_MAX_COLUMNS', /^[1-9]\d{0,8}$/, 'a number such as 20000');
  const megabytes = setting(environment, 'ROWSMITH_MAX_ROW_SIZE', /^[1-9]\d{0,2} ?MB$/i, 'a size from 1MB to 999MB');
  return {
    maxColumns: columns ?? DEFAULT_LIMITS.maxColumns,
    maxRowBytes: megabytes ? megabytes * MEGABYTE : DEFAULT_LIMITS.maxRowBytes,
  };
}

/** `what` starts the sentence, such as `orders.csv`. */
export const tooManyColumns = (what: string, { maxColumns }: Limits): RowsmithError =>
  new RowsmithError('LIMIT_EXCEEDED', {
    problem: `${what} has more than ${grouped(maxColumns)} columns.`,
    fix: 'Send fewer, or raise ROWSMITH_MAX_COLUMNS.',
  });

export const rowTooLarge = (what: string, { maxRowBytes }: Limits): RowsmithError =>
  new RowsmithError('LIMIT_EXCEEDED', {
    problem: `${what} is larger than ${Number((maxRowBytes / MEGABYTE).toPrecision(6))} MB.`,
    fix: 'Shorten it, or raise ROWSMITH_MAX_ROW_SIZE.',
  });
