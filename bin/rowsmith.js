#!/usr/bin/env node
// Everything in bin/ is plain JavaScript that Node 20 can run.
import { isRecentNode } from './find-node.js';

await import(isRecentNode ? './start.js' : './relaunch.js');
