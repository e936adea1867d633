import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { chooseInstallation, findInstallations } from '../../../src/store/cluster/installations.ts';

let machine;

beforeEach(() => {
  machine = mkdtempSync(join(tmpdir(), 'rowsmith-machine-'));
  vi.stubEnv('PATH', join(machine, 'path'));
  return () => {
    vi.unstubAllEnvs();
    rmSync(machine, { recursive: true });
  };
});

/** Stand-ins that only print a version, since no machine has all of these. */
function install(folder, programs, version = '') {
  mkdirSync(join(machine, folder), { recursive: true });
  for (const program of programs)
    writeFileSync(join(machine, folder, program), `#!/bin/sh\necho "${program} (PostgreSQL) ${version}"`, {
      mode: 0o755,
    });
}

const find = () => findInstallations(undefined, [join(machine, 'usual/*')]);

test('prefers PATH, then the newest, and skips the old and the incomplete', () => {
  install('path', ['postgres', 'initdb'], '14.2 (Homebrew)');
  for (const version of ['9.6.1', '13.1', '18beta1']) install(`usual/${version}`, ['postgres', 'initdb'], version);
  install('usual/half', ['postgres'], '17.0');
  expect(find().map(({ major }) => major)).toEqual([14, 18, 13]);
  expect(chooseInstallation(find()).major).toBe(14);
  expect(chooseInstallation(find(), 13).major).toBe(13);
});

test.each([
  { manager: 'apt-get', advice: /install it: (sudo )?apt-get update && (sudo )?apt-get install -y postgresql$/ },
  { manager: 'brew', advice: /install it: brew install postgresql@\d+$/ },
  { manager: 'unheard-of', advice: /install it\.$/ },
])('with no PostgreSQL and $manager, says how to get it', ({ manager, advice }) => {
  install('path', [manager]);
  expect(() => chooseInstallation(find())).toThrow(advice);
});
