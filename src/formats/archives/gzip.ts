import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { InputFile } from '../input-file.ts';
import { archiveCutShort, damagedArchive, type Packed } from './archive.ts';

// Each chunk is a trip to zlib's thread, and the default is 16 KB.
const CHUNK_BYTES = 1024 * 1024;

async function* gunzip(file: InputFile): AsyncGenerator<Buffer> {
  const inflater = createGunzip({ chunkSize: CHUNK_BYTES });
  // An error on either side comes out of the iteration.
  pipeline(file.chunks(), inflater, () => {});
  try {
    yield* inflater;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw archiveCutShort(file.name, error);
    throw code === 'Z_DATA_ERROR' ? damagedArchive(file.name, error) : error;
  }
}

/** Several members, as `cat a.gz b.gz` or bgzip makes them, are one file. */
export const packedInGzip = (file: InputFile): Packed => ({ note: 'Unpacked gzip.', chunks: () => gunzip(file) });
