/** The bundler inlines this file. */
declare module 'sql.js/dist/sql-wasm-browser.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
