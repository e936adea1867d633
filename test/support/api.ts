import { randomUUID } from 'node:crypto';

export const UPLOAD = `mutation ($file: Upload!, $name: String, $read: ReadOptions) {
  uploadDataset(file: $file, name: $name, read: $read) { id name rowCount version { id number } }
}`;

/** The steps of the main job, for a client from `clientOf`. */
export function stepsOf(client) {
  const steps = {
    async upload(content, variables = {}) {
      const { data, errors } = await client.upload(UPLOAD, {
        content,
        variables: { name: randomUUID(), ...variables },
      });
      if (errors) throw new Error(errors[0].message);
      return data.uploadDataset;
    },
    async importRecipe(recipe) {
      const text = typeof recipe === 'string' ? recipe : JSON.stringify({ name: randomUUID(), ...recipe });
      return (await client.data('mutation ($text: String!) { importRecipe(text: $text) { id } }', { text }))
        .importRecipe.id;
    },
    submit: async (input) =>
      (await client.data('mutation ($input: JobInput!) { submitJob(input: $input) { id } }', { input })).submitJob.id,
    /** Yields each state of a job until it ends. */
    async *watch(id, fields = 'status progress error') {
      await using socket = client.socket();
      for await (const { data, errors } of socket.subscribe(
        `subscription ($id: ID!) { jobProgress(id: $id) { ${fields} } }`,
        { id },
      )) {
        if (errors) throw new Error(errors[0].message);
        yield data.jobProgress;
      }
    },
    ended: async (id, fields?) => (await Array.fromAsync(steps.watch(id, fields))).at(-1),
    job: async (id, fields) => (await client.data(`query ($id: ID!) { job(id: $id) { ${fields} } }`, { id })).job,
    /** Uploads, imports, submits and waits. */
    async run(content, recipe = {}, variables = {}) {
      const dataset = await steps.upload(content, variables);
      const id = await steps.submit({ datasetId: dataset.id, recipeId: await steps.importRecipe(recipe) });
      return { id, dataset, ...(await steps.ended(id)) };
    },
    async download(id, args = 'kind: CLEAN') {
      const { download } = await steps.job(id, `download(${args}) { url }`);
      return fetch(new URL(download.url, client.url));
    },
  };
  return steps;
}

export const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join('');
