import type { ParseArgsOptionsConfig } from 'node:util';
import { quoted } from '../domain/wording.ts';
import { invalidOption, parseFlags } from './flags.ts';

/** For a command that takes no file. */
export function parseOnlyFlags<Options extends ParseArgsOptionsConfig>(args: string[], options: Options) {
  const { values, positionals } = parseFlags(args, options);
  if (positionals[0] === undefined) return values;
  throw invalidOption(`This command takes only options, and ${quoted(positionals[0])} is none.`, 'See --help.');
}
