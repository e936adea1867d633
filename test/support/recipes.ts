export const trim = (column) => ({ type: 'TRIM', column });

const FIELDS = 'id type column name active params updatedAt';

export const recipeOf = async (client, id) =>
  (await client.data(`{ recipe(id: "${id}") { name active yaml rules { ${FIELDS} } checks { ${FIELDS} } } }`)).recipe;

/** What the dashboard's list of `Rules` or of `Checks` holds, in order. */
export const labelsIn = (page, name) =>
  page
    .getByRole('list', { name, includeHidden: true })
    .locator('li')
    .evaluateAll((items) => items.map(({ dataset }) => dataset.label));
