import { pipeline } from 'node:stream/promises';
import contentDisposition from 'content-disposition';
import { openDownload } from '../services/downloads.ts';
import type { Handler } from './routes.ts';

export const download: Handler = async ({ request, response, url, context }) => {
  const { filename, mediaType, bytes } = await openDownload(context, url.searchParams.get('token') ?? '');
  response.writeHead(200, {
    'Content-Type': mediaType,
    'Content-Disposition': contentDisposition(filename),
    'Cache-Control': 'no-store',
  });
  await pipeline(request.method === 'HEAD' ? [] : bytes, response);
};
