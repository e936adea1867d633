import { z } from 'zod';
import { count } from './params.ts';

export const DELIMITERS = [',', ';', '\t', '|'] as const;

// A tab is hard to type in a shell, and a pipe or a semicolon needs quotes.
const DELIMITER_NAMES = new Map([
  ['comma', ','],
  ['semicolon', ';'],
  ['tab', '\t'],
  ['\\t', '\t'],
  ['pipe', '|'],
]);

/** The same options serve as flags, as a recipe's `read:` and as the API's `ReadOptions`. */
export const readOptionsSchema = z.strictObject({
  delimiter: z
    .string()
    .overwrite((given) => DELIMITER_NAMES.get(given.toLowerCase()) ?? given)
    .regex(/^[\t -!#-~]$/, 'must be one ASCII character other than a quote, or comma, semicolon, tab or pipe')
    .optional()
    .describe('The character between values. By default it is found among comma, semicolon, tab and pipe.'),
  headerRow: count().optional().describe('The line that holds the column names, from 1; 0 when there is none.'),
});

export type ReadOptions = z.output<typeof readOptionsSchema>;
