import type { Readable } from 'node:stream';

/** A file as it arrives. */
export interface Upload {
  /** The last part of the name that the client gave; empty if it gave none. */
  filename: string;
  /** Can be read once. It fails with FILE_TOO_LARGE past the limit, and with UPLOAD_ABORTED if the client stops. */
  bytes: Readable;
}
