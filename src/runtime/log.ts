import { pino, type DestinationStream, type Logger } from 'pino';
import pretty from 'pino-pretty';
import type { Settings } from './settings.ts';

export type Log = Logger;

const standardError = (): DestinationStream =>
  process.stderr.isTTY
    ? pretty({ destination: process.stderr, singleLine: true, ignore: 'pid,hostname', translateTime: 'SYS:HH:MM:ss' })
    : process.stderr;

/** Writes JSON lines, or readable ones to a terminal. Keep messages constant, and give an error as `err`. */
export function createLog(level: Settings['logLevel'], destination = standardError()): Log {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error: unknown) => describeError(error, level === 'debug') },
    },
    destination,
  );
}

// Databases quote the value at fault, and add the row or the statement on later lines and in other properties.
const withoutValues = (message: string) => message.split('\n', 1)[0]!.replace(/['"].*/, '[left out]');

function describeError(error: unknown, whole: boolean): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = (error.stack ?? '').replace(error.message, '').split('\n');
  return {
    type: error.name,
    code: 'code' in error ? error.code : undefined,
    message: whole ? error.message : withoutValues(error.message),
    stack: frames.filter((line) => line.startsWith('    at ')).join('\n'),
    cause: error.cause === undefined ? undefined : describeError(error.cause, whole),
  };
}
