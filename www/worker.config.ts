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

/** Bundles the workers' code into `www/wasm/worker.js`, a module whose one export is that code as a string. */
const worker = defineConfig({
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

export default [
  worker,
  engine('sqlite', ['sql.js']),
  engine('parquet', ['hyparquet', 'hyparquet-compressors', 'hysnappy', 'fzstd']),
];
