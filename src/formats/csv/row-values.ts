import { parseString } from 'fast-csv';

/** The values of one row, without their outer spaces; undefined when a quote does not end its field. */
export async function rowValues(text: string, delimiter: string): Promise<string[] | undefined> {
  try {
    const [values = ['']] = (await parseString(text, { delimiter }).toArray()) as string[][];
    return values.map((value) => value.trim());
  } catch {
    return undefined;
  }
}
