import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/runtime/package-root.ts';
import { PAGES, read } from './pages.ts';

const anchorsOf = (page) =>
  Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(packageRoot, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)('the links in %s lead to files and headings that exist', (page) => {
  const links = Array.from(read(page).matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => link);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test('the README links to every page, and the page on files to every format', () => {
  const isLinked = (page) =>
    page.startsWith('docs/formats/')
      ? read('docs/files.md').includes(`(${page.slice('docs/'.length)})`)
      : read('README.md').includes(`(${page})`);
  expect(PAGES.filter((page) => page !== 'README.md' && !isLinked(page))).toEqual([]);
});
