import { builder } from '../schema/builder.ts';
import { CatalogueType } from '../schema/catalogue.ts';

builder.queryField('catalogue', (t) =>
  t.field({
    type: CatalogueType,
    description: 'The types of rule and of check, with their parameters.',
    resolve: () => ({}),
  }),
);
