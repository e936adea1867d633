import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,js}'],
    globalSetup: 'test/support/global-setup.ts',
    // Tests start real servers, and these limits only have to catch a hang.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
