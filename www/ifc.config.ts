import { readFileSync } from 'node:fs';
import { defineConfig } from 'rolldown';

const ofEngine = (path: string) => readFileSync(`node_modules/@ifc-lite/wasm/${path}`);

/** Bundles ifc-lite's worker into `www/wasm/ifc-worker.js`, as a string, and puts its wasm module beside it. */
export default defineConfig({
  input: { 'ifc-worker': 'www/src/ifc/engine.ts' },
  platform: 'browser',
  transform: { target: 'es2022', define: { 'import.meta.url': 'undefined' } },
  output: { dir: 'www/wasm', format: 'iife', minify: true, codeSplitting: false },
  plugins: [
    {
      name: 'as-string',
      generateBundle(_, bundle) {
        const chunk = bundle['ifc-worker.js'];
        const notice = '/*! ifc-lite: MPL-2.0, with its source at https://github.com/LTplus-AG/ifc-lite */';
        if (chunk?.type === 'chunk') chunk.code = `export default ${JSON.stringify(notice + chunk.code)};\n`;
        const files = {
          'ifc-worker.d.ts': 'declare const code: string;\nexport default code;\n',
          'ifc-lite_bg.wasm': ofEngine('pkg/ifc-lite_bg.wasm'),
        };
        for (const [fileName, source] of Object.entries(files)) this.emitFile({ type: 'asset', fileName, source });
      },
    },
  ],
});
