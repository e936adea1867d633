import { randomBytes } from 'node:crypto';

/** Has the form of a W3C trace id. */
export const newTraceId = (): string => randomBytes(16).toString('hex');
