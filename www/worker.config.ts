import { readFileSync } from 'node:fs';
import { defineConfig } from 'rolldown';

/** Bundles one of `www/src/engines` into a module in `www/wasm` that needs no other file. `packages` are those in it. */
const engine = (name: string, packages: string[]) =>
  defineConfig({
    input: `www/src/engines/${name}.ts`,
    platform: 'browser',
    moduleTypes: { '.wasm': 'binary' },
    transform: { target: 'es2022' },
    output: {
      dir: 'www/wasm',
      format: 'esm',
      minify: true,
      codeSplitting: false,
      postFooter: `/*! ${packages.map(licenceOf).join('\n')} */`,
    },
  });

const licenceOf = (name: string) => `${name}:\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`;

/** Bundles a worker's code into a module in `www/wasm` whose one export is that code as a string, after any `notice`. */
const worker = (name: string, input: string, notice = '', beside: Record<string, Uint8Array> = {}) =>
  defineConfig({
    input: { [name]: input },
    platform: 'browser',
    // A worker is handed its wasm modules, and looks for none.
    transform: { target: 'es2022', define: { 'import.meta.url': 'undefined' } },
    output: { dir: 'www/wasm', format: 'iife', minify: true, codeSplitting: false },
    plugins: [
      {
        name: 'as-string',
        generateBundle(_, bundle) {
          const chunk = bundle[`${name}.js`];
          if (chunk?.type === 'chunk') chunk.code = `export default ${JSON.stringify(notice + chunk.code)};\n`;
          const files = { [`${name}.d.ts`]: 'declare const code: string;\nexport default code;\n', ...beside };
          for (const [fileName, source] of Object.entries(files)) this.emitFile({ type: 'asset', fileName, source });
        },
      },
    ],
  });

export default [
  worker('worker', 'www/src/worker/worker.ts'),
  worker(
    'ifc-worker',
    'www/src/ifc/engine.ts',
    '/*! ifc-lite: MPL-2.0, with its source at https://github.com/LTplus-AG/ifc-lite */',
    {
      'ifc-lite_bg.wasm': readFileSync('node_modules/@ifc-lite/wasm/pkg/ifc-lite_bg.wasm'),
    },
  ),
  engine('sqlite', ['sql.js']),
  engine('parquet', ['hyparquet', 'hyparquet-compressors', 'hysnappy', 'fzstd']),
];
