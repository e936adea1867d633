import type { Writer } from '../writer.ts';
import { jsonRecord } from './record.ts';

export const jsonWriter: Writer = {
  extension: '.json',
  mediaType: 'application/json',
  runsFormulas: false,
  layout: (columns) => ({
    head: '[\n',
    row: { text: jsonRecord(columns) },
    between: ',\n',
    afterLast: '\n',
    tail: ']\n',
  }),
};

export const jsonLinesWriter: Writer = {
  extension: '.jsonl',
  mediaType: 'application/jsonl',
  runsFormulas: false,
  layout: (columns) => ({ head: '', row: { text: jsonRecord(columns) }, between: '\n', afterLast: '\n', tail: '' }),
};
