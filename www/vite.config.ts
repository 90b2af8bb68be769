import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { buildServiceWorker } from './service.config.js';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Builds the app. Test pages are bundled with the same aliases. */
export default defineConfig({
  root: here('app'),
  // Relative addresses let the built files work from any host and sub-path.
  base: './',
  resolve: {
    alias: [
      { find: /^shadecast$/, replacement: here('src/index.ts') },
      { find: /^shadecast\/(\w+)$/, replacement: here('src/$1/index.ts') },
    ],
  },
  plugins: [
    {
      name: 'sample-and-service-worker',
      apply: (config) => config.publicDir !== false,
      async writeBundle({ dir }) {
        cpSync(here('../tiles-cache/sample'), `${dir}/sample`, { recursive: true });
        await buildServiceWorker(dir!);
      },
    },
  ],
  worker: { format: 'es' },
  build: {
    outDir: here('dist'),
    emptyOutDir: true,
    target: ['es2022', 'safari16.4'],
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: 'early', test: /app[\\/]early\.ts$/ },
            // The rest of the first screen is one file. Its shared parts would each cost a request, and compress worse.
            { name: 'start', tags: ['$initial'] },
          ],
        },
      },
    },
  },
});
