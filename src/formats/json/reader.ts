import type { Reader } from '../reader.ts';
import { isRecord } from './record-text.ts';

// A header such as `[id],[name]` or `[2024] sales` is not JSON. Single quotes are, so that the refusal names them.
const START = /^\s*(\{\s*(["']|\}\s*(\{|$))|\[\s*([{["]|\]\s*$|(-?[\d.]+|true|false|null)\s*,))/;

function recognizes(head: Buffer): boolean {
  const text = String(head);
  // JSON Lines may start with a broken line.
  return START.test(text) || text.split('\n', 3).some((line) => line.startsWith('{"') && isRecord(line));
}

export const jsonReader: Reader = {
  formats: ['json', 'jsonl'],
  isText: true,
  recognizes,
  read: async (...given) => (await import('./read-json.ts')).readJson(...given),
};
