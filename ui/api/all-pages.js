/**
 * Every node of a connection, for a list that a person chooses from.
 * @template Node
 * @param {(after: string | null) => Promise<{ nodes: Node[], pageInfo: { hasNextPage: boolean, endCursor: string | null } }>} loadPage
 */
export async function allPages(loadPage) {
  let page = await loadPage(null);
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await loadPage(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}
