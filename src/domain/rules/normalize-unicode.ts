import { flag } from '../params.ts';
import { sql } from '../sql.ts';
import { composed } from '../values/text.ts';
import { defineRule } from './define-rule.ts';

// Other scripts' marks are vowels or make other letters, so only Latin letters lose theirs.
const LATIN_OR_NOT = String.raw`(?:\p{Latin}\pM*)+|\P{Latin}+`;

export const normalizeUnicode = defineRule({
  name: 'NORMALIZE_UNICODE',
  description:
    'Writes each letter and its accents as one character (NFC), so that other programs see equal text as equal.',
  example: { column: 'name', stripAccents: true },
  params: { stripAccents: flag().default(false).describe('Also take the accents off Latin letters: `é` becomes `e`.') },
  effect: ({ cell }, { stripAccents }) => ({
    value: stripAccents
      ? sql`array_to_string(list_transform(regexp_extract_all(${composed(cell)}, ${LATIN_OR_NOT}),
          lambda run: if(regexp_matches(run, '^\p{Latin}'), strip_accents(run), run)), '')`
      : composed(cell),
  }),
});
