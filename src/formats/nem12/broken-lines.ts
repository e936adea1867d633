import { fieldsOf, type Line } from './lines.ts';
import { parseChannel, parseDay, type Day, type Problem } from './records.ts';

/** A record's lines, of which only a 300 record has several, and the fields of the first. */
export interface MeterRecord {
  lines: Line[];
  fields: string[];
}

// One reading a line, and the fields around them.
const MOST_LINES = 300;
const MOST_CHARACTERS = 64 * 1024;
const RECORD_TYPE = /^[1-59]00$/;
const TIME = /^\d{12}(\d\d)?$/;

/** A break may leave only half of the method. */
const isQuality = (field: string) => /^[AEFNSV]\d{0,2}$/.test(field);

/** Whether a line holds the readings that a 300 record still lacks. A reading may well be 200, 400 or 900. */
function isReadings(fields: string[]): boolean {
  const [first = '', second = ''] = fields;
  const flagAt = fields.findIndex((field) => !/^[-+\d.]*$/.test(field));
  if (flagAt >= 0 && !isQuality(fields[flagAt]!)) return false;
  if (first === '900') return fields.length > 1;
  if (first === '200') return !/^\d{10}/.test(second) && (flagAt < 0 || typeof parseChannel(fields) === 'string');
  if (first === '300') return !/^\d{8}$/.test(second);
  // Here the flag stands where those records have theirs, so only the update time tells them apart.
  if ((first === '400' && flagAt === 3) || (first === '500' && flagAt === 1))
    return TIME.test(fields[flagAt + 3] ?? '');
  return true;
}

/** Whether a line ends a 300 record that was broken after its quality flag. */
function endsTail(record: MeterRecord, line: Line, [first = '', ...rest]: string[]): boolean {
  // The last three digits of a time may look like a record's type, with nothing after it.
  if (RECORD_TYPE.test(first) && rest.length > 0) return false;
  const fields = fieldsOf([...record.lines, line].map(({ text }) => text).join(''));
  const times = fields.slice(fields.findIndex(isQuality) + 3);
  return times.length > 0 && times.length <= 2 && times.every((time) => /^\d{14}$/.test(time));
}

/** Groups lines into records. The last record of a batch waits for the next, which may go on with it. */
export async function* recordsIn(batches: AsyncIterable<Line[]>): AsyncGenerator<MeterRecord[]> {
  let last: MeterRecord | undefined;
  let hasFlag = false;

  function goesOn(record: MeterRecord, line: Line, fields: string[]): boolean {
    if (record.fields[0] !== '300' || record.lines.length >= MOST_LINES) return false;
    if (Math.max(line.text.length, record.lines[0]!.text.length) > MOST_CHARACTERS) return false;
    return hasFlag ? endsTail(record, line, fields) : isReadings(fields);
  }

  for await (const lines of batches) {
    const records: MeterRecord[] = [];
    for (const line of lines) {
      const fields = fieldsOf(line.text);
      if (last && goesOn(last, line, fields)) last.lines.push(line);
      else {
        if (last) records.push(last);
        last = { lines: [line], fields };
        hasFlag = false;
      }
      hasFlag ||= fields.findLast(isQuality) !== undefined;
    }
    yield records;
  }
  if (last) yield [last];
}

/** A break may fall anywhere, even within a number, or stand for a comma. Only one of the two gives a full day. */
export function dayIn({ lines, fields }: MeterRecord, minutes: number): Day | Problem {
  if (lines.length === 1) return parseDay(fields, minutes);
  const texts = lines.map(({ text }) => text);
  const byFields = texts.flatMap((text) => fieldsOf(text.replace(/^,/, '')));
  const day = parseDay(fieldsOf(texts.join('')), minutes);
  return typeof day === 'string' ? parseDay(byFields, minutes) : day;
}
