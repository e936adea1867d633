/** @import { initGraphQLTada } from 'gql.tada' */
/** @import { introspection } from '../../dist/graphql-env.d.ts' */

/**
 * @template Result, Variables
 * @typedef {import('gql.tada').TadaDocumentNode<Result, Variables>} Operation
 */

/** @typedef {{ DateTime: string, ByteCount: number, JSON: unknown, Upload: null }} Scalars */

/**
 * Joins an operation and its fragments. That is all it does when it runs: the type checker reads the text against the
 * schema, which gives each answer its type.
 */
export const graphql =
  /** @type {initGraphQLTada<{ introspection: introspection, scalars: Scalars, disableMasking: true }>} */ (
    /** @type {unknown} */ (
      /**
       * @param {string} text
       * @param {string[][]} fragments
       */
      (text, fragments = []) => [...new Set([text, ...fragments.flat()])]
    )
  );

/** @param {unknown} operation */
export const textOf = (operation) => /** @type {string[]} */ (operation).join('\n');
