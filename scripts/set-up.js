// Installs whatever `npm start` or `npm test` lacks. Its argument is `start` or `test`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findPinnedNode, isRecentNode } from '../bin/find-node.js';
import { hasPackages, installPackages, linkPinnedNode, recentNode } from './lib/npm-packages.js';
import { checkout, run } from './lib/run.js';

const isInstalled = hasPackages() && (isRecentNode || findPinnedNode());
if (!isInstalled) installPackages();
linkPinnedNode();
if (!isInstalled || !existsSync(join(checkout, 'dist/graphiql.html'))) await import('./write-graphiql.js');
run(recentNode(), ['scripts/install-programs.ts', ...process.argv.slice(2)]);
