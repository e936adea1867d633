import { textOf } from './graphql.js';
import { signed, unreachable } from './request.js';

/**
 * Runs a mutation whose variable `$file` is an Upload. `fetch` cannot tell an upload's progress.
 * @template Result, Variables
 * @param {import('./graphql.js').Operation<Result, Variables>} operation
 * @param {Omit<NoInfer<Variables>, 'file'>} variables
 * @param {File} file
 * @param {{ onProgress: (fraction: number) => void, signal: AbortSignal }} options
 */
export async function upload(operation, variables, file, { onProgress, signal }) {
  const form = new FormData();
  form.set('operations', JSON.stringify({ query: textOf(operation), variables: { ...variables, file: null } }));
  form.set('map', JSON.stringify({ 0: ['variables.file'] }));
  form.set('0', file);

  const data = await signed(
    (authorization) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const sending = new XMLHttpRequest();
        sending.open('POST', '/graphql');
        sending.responseType = 'json';
        sending.setRequestHeader('authorization', authorization);
        sending.setRequestHeader('accept', 'application/json');
        sending.upload.addEventListener('progress', ({ loaded, total }) => onProgress(loaded / total));
        sending.addEventListener('loadend', () => {
          if (sending.response) resolve(sending.response);
          else reject(signal.aborted ? signal.reason : unreachable());
        });
        signal.addEventListener('abort', () => sending.abort());
        sending.send(form);
      }),
  );
  return /** @type {Result} */ (data);
}
