import { extname } from 'node:path';
import { readOptionsSchema, type ReadOptions } from '../domain/read-options.ts';
import { quoted } from '../domain/wording.ts';
import { REPORT_FORMATS, type ReportFormat } from '../formats/report/formats.ts';
import { ROW_FORMATS, type RowFormat } from '../formats/writers.ts';
import { assertDistinct, badOutput, findTarget, type OutputTarget } from '../run/output-target.ts';
import type { Output } from '../run/run-file.ts';
import { invalidOption, parseFlags } from './flags.ts';

const text = { type: 'string' } as const;

export const parseRunFlags = (args: string[]) =>
  parseFlags(args, {
    recipe: text,
    out: text,
    rejected: text,
    report: text,
    'raw-csv': { type: 'boolean' },
    format: text,
    delimiter: text,
    encoding: text,
    sheet: text,
    'header-row': text,
    'skip-last-rows': text,
    'memory-limit': text,
    'temp-dir': text,
    help: { type: 'boolean', short: 'h' },
  });

export type RunFlags = ReturnType<typeof parseRunFlags>['values'];

export function inputOf([input, extra]: string[], { recipe }: RunFlags): string {
  if (!input) throw invalidOption('No FILE is given.', 'Name one, or - for standard input; see rowsmith run --help.');
  if (extra !== undefined)
    throw invalidOption(`${quoted(extra)} is a second FILE.`, 'Give one file a run, and an output as --out FILE.');
  if (input === '-' && recipe === '-')
    throw invalidOption('Both FILE and --recipe are standard input.', 'Give a path for one of them.');
  return input;
}

const flagOf = (option: string) => option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Only the read options that are given, so that the recipe's stand for the rest. */
export function readOptionsOf(flags: Record<string, string | boolean | undefined>): ReadOptions {
  const given = Object.keys(readOptionsSchema.shape)
    .map((option) => [option, flags[flagOf(option)]])
    .filter(([, value]) => value !== undefined);
  const { data, error } = readOptionsSchema.safeParse(Object.fromEntries(given));
  if (data) return data;
  const option = error.issues[0]!.path[0] as keyof ReadOptions;
  throw invalidOption(
    `--${flagOf(option)} cannot be ${quoted(String(flags[flagOf(option)]))}.`,
    readOptionsSchema.shape[option].description!,
  );
}

/** The format that the extension picks. A stream or a device has none, and takes the first. */
function formatOf<Format extends string>(target: OutputTarget, formats: Record<Format, { extension: string }>): Format {
  const known = Object.entries<{ extension: string }>(formats);
  const picked = known.find(([, { extension }]) => extension === extname(target.path).toLowerCase());
  const [format] = picked ?? ('file' in target.sink ? [] : known[0]!);
  if (format) return format as Format;
  const extensions = known.map(([, { extension }]) => extension).join(', ');
  throw badOutput(target, 'has no extension that Rowsmith writes', `End the name with one of: ${extensions}.`);
}

export async function outputsOf(flags: RunFlags, input: string): Promise<Output[]> {
  const outputs: Output[] = [];
  for (const flag of ['out', 'rejected', 'report'] as const) {
    const path = flags[flag];
    if (path === undefined) continue;
    const target = await findTarget({ option: `--${flag}`, path });
    outputs.push(
      flag === 'report'
        ? { target, content: flag, format: formatOf<ReportFormat>(target, REPORT_FORMATS) }
        : { target, content: flag === 'out' ? 'clean' : flag, format: formatOf<RowFormat>(target, ROW_FORMATS) },
    );
  }
  const recipe = flags.recipe === undefined ? [] : [{ option: '--recipe', path: flags.recipe }];
  await assertDistinct(
    outputs.map(({ target }) => target),
    [{ option: 'the input', path: input }, ...recipe],
  );
  return outputs;
}
