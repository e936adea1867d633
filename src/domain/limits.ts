import bytes from 'bytes';
import { RowsmithError } from './errors.ts';
import { grouped } from './wording.ts';

/** The largest table that is read. */
export interface Limits {
  maxColumns: number;
  maxRowBytes: number;
}

export const DEFAULT_LIMITS: Limits = { maxColumns: 16_384, maxRowBytes: 16 * 2 ** 20 };

type Environment = Record<string, string | undefined>;

function setting(environment: Environment, name: string, form: RegExp, example: string): number | null {
  const given = environment[name]?.trim();
  if (!given) return null;
  if (form.test(given)) return bytes.parse(given);
  throw new RowsmithError('INVALID_SETTING', {
    problem: `${name} cannot be "${given}".`,
    fix: `Give a value such as ${example}.`,
  });
}

export const limitsFrom = (environment: Environment): Limits => ({
  maxColumns: setting(environment, 'ROWSMITH_MAX_COLUMNS', /^[1-9]\d{0,8}$/, '20000') ?? DEFAULT_LIMITS.maxColumns,
  maxRowBytes:
    setting(environment, 'ROWSMITH_MAX_ROW_SIZE', /^[1-9]\d{0,8} ?([KMG]B)?$/i, '64MB') ?? DEFAULT_LIMITS.maxRowBytes,
});

/** `what` starts the sentence, such as `orders.csv`. */
export const tooManyColumns = (what: string, { maxColumns }: Limits): RowsmithError =>
  new RowsmithError('LIMIT_EXCEEDED', {
    problem: `${what} has more than ${grouped(maxColumns)} columns.`,
    fix: 'Send fewer, or raise ROWSMITH_MAX_COLUMNS.',
  });

export const rowTooLarge = (what: string, { maxRowBytes }: Limits): RowsmithError =>
  new RowsmithError('LIMIT_EXCEEDED', {
    problem: `${what} is larger than ${bytes.format(maxRowBytes, { unitSeparator: ' ' })}.`,
    fix: 'Shorten it, or raise ROWSMITH_MAX_ROW_SIZE.',
  });
