// Node 24 has these, and TypeScript's library does not know them yet.
interface JSON {
  /** A number that `JSON.stringify` writes with exactly these digits. */
  rawJSON(text: string): { readonly rawJSON: string };
  isRawJSON(value: unknown): value is { readonly rawJSON: string };
}
