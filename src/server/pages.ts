import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import sirv from 'sirv';
import { RowsmithError } from '../domain/errors.ts';
import { packageRoot } from '../runtime/package-root.ts';
import type { Handler } from './routes.ts';

const UI_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// GraphiQL is one file of inline scripts and styles. It may still reach nothing but this server.
const GRAPHIQL_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'";

export const nothingHere = () =>
  new RowsmithError('NOT_FOUND', { problem: 'There is nothing at this address.', fix: 'The API is at /graphql.' });

/** Serves the files that `ui/` holds at start. */
export function staticFiles(): Handler {
  const serve = sirv(join(packageRoot, 'ui'), { etag: true, maxAge: 0 });
  return ({ request, response }) => {
    response.setHeader('Content-Security-Policy', UI_POLICY);
    serve(request, response, () => {
      throw nothingHere();
    });
  };
}

export const graphiql: Handler = async ({ response }) => {
  const page = await readFile(join(packageRoot, 'dist', 'graphiql.html')).catch((cause: unknown) => {
    throw new RowsmithError('NOT_FOUND', { problem: 'GraphiQL is not built.', fix: 'Run "npm run build".', cause });
  });
  response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': GRAPHIQL_POLICY });
  response.end(page);
};
