import { defineConfig } from 'rolldown';

/** A script for a plain tag. It lies as deep as the modules that it is made of, so it finds the wasm as they do. */
const script = (input: string, file: string, name: string) =>
  defineConfig({
    input: `www/src/${input}`,
    platform: 'browser',
    transform: { target: 'es2022', define: { 'import.meta.url': 'scriptUrl' } },
    output: {
      file: `www/lib/script/${file}`,
      format: 'iife',
      name,
      extend: true,
      minify: true,
      codeSplitting: false,
      intro: 'const scriptUrl = globalThis.document?.currentScript?.src;',
    },
  });

export default [
  script('script/shadecast.ts', 'shadecast.js', 'shadecast'),
  script('element/index.ts', 'element.js', 'shadecast.element'),
  script('record/index.ts', 'record.js', 'shadecast.record'),
];
