import { defineConfig } from 'rolldown';

/** Bundles the workers' code into `www/wasm/worker.js`, a module whose one export is that code as a string. */
export default defineConfig({
  input: 'www/src/worker/worker.ts',
  platform: 'browser',
  // A worker is handed its wasm modules, and looks for none.
  transform: { target: 'es2022', define: { 'import.meta.url': 'undefined' } },
  output: { dir: 'www/wasm', format: 'iife', minify: true, codeSplitting: false },
  plugins: [
    {
      name: 'as-string',
      generateBundle(_, bundle) {
        const chunk = bundle['worker.js'];
        if (chunk?.type === 'chunk') chunk.code = `export default ${JSON.stringify(chunk.code)};\n`;
        const source = 'declare const code: string;\nexport default code;\n';
        this.emitFile({ type: 'asset', fileName: 'worker.d.ts', source });
      },
    },
  ],
});
