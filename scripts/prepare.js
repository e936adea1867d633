// npm runs this after an install in a checkout, and before it packs one: for `npm pack`, or to install a git URL.
import { hasPackages, installPackages, linkPinnedNode } from './lib/npm-packages.js';

// npm sets this variable only for a folder that it is packing.
const isPacking = Boolean(process.env.npm_package_resolved);

if (isPacking && !hasPackages()) installPackages();
linkPinnedNode();
// An install with `--omit=dev` has no compiler, and a checkout runs from src/ anyway.
if (hasPackages()) await import('./build.js');
