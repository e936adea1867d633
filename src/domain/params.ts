import { z } from 'zod';

// A recipe file gives every value as the text that was typed, and the API gives JSON numbers and booleans.
// These schemas take both, and each takes its own output, so a parsed recipe can be stored and parsed again.

export const DECIMAL_PATTERN = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,9})?`;
const DECIMAL = new RegExp(`^${DECIMAL_PATTERN}$`);

const toText = (given: unknown) => (typeof given === 'number' || typeof given === 'boolean' ? String(given) : given);
const toNumber = (given: unknown) => (typeof given === 'string' && DECIMAL.test(given) ? Number(given) : given);
const toBoolean = (given: unknown) =>
  typeof given === 'string' && /^(true|false)$/i.test(given) ? given.toLowerCase() === 'true' : given;

export const text = (schema = z.string()) => z.preprocess(toText, schema);
export const filledText = () => text(z.string().min(1));
export const flag = () => z.preprocess(toBoolean, z.boolean());
export const count = () => z.preprocess(toNumber, z.int().min(0));
export const percent = () => z.preprocess(toNumber, z.number().min(0).max(100));
