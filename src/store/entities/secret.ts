import { defineEntity, p } from '@mikro-orm/core';

/** Made at first start, and shared by all nodes. */
export const Secret = defineEntity({
  name: 'Secret',
  tableName: 'secrets',
  properties: {
    name: p.text().primary(),
    value: p.text(),
  },
});
