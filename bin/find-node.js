import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export const isRecentNode = Number.parseInt(process.versions.node) >= 24;

export const noNodeMessage =
  `Rowsmith needs Node 24. This is Node ${process.versions.node}, and the copy that comes with Rowsmith is missing ` +
  'or does not run here. Install Node 24 or later, or install Rowsmith again with its optional dependencies.';

/**
 * The Node 24 that npm installed as an optional dependency. We depend on the package for each platform, because the
 * `node` package fetches these in an install script, and so is empty wherever scripts are off.
 * @returns {string | undefined}
 */
export function findPinnedNode() {
  const { platform, arch } = process;
  const prefix = platform === 'darwin' && arch === 'arm64' ? 'node-bin' : 'node';
  const manifest = `${prefix}-${platform === 'win32' ? 'win' : platform}-${arch}/package.json`;
  const require = createRequire(import.meta.url);
  try {
    const { version, bin } = require(manifest);
    return Number.parseInt(version) >= 24 ? join(dirname(require.resolve(manifest)), bin.node) : undefined;
  } catch {
    return undefined;
  }
}
