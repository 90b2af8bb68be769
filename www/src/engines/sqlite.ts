/** SQLite, for GeoPackage. `www/worker.config.ts` bundles it with its wasm into one module, which a worker imports. */

import initSqlJs, { type BindParams } from 'sql.js';
import wasmBinary from 'sql.js/dist/sql-wasm-browser.wasm';
import type { Cell, OpenSqlite } from '../../wasm/shadecast_files.js';

/** With this option, whole numbers keep all their digits. The package's typings lack it. */
type ExactGet = (parameters: null, options: { useBigInt: true }) => Cell[];

const loading = initSqlJs({ wasmBinary: wasmBinary.buffer });

export async function load(): Promise<OpenSqlite> {
  const { Database } = await loading;
  return (bytes) => {
    // The bytes lie in the readers' memory, which moves when it grows.
    const database = new Database(bytes.length > 0 ? bytes.slice() : undefined);
    return {
      prepare(sql) {
        const statement = database.prepare(sql);
        return {
          next: () => (statement.step() ? (statement.get as ExactGet)(null, { useBigInt: true }) : undefined),
          run: (parameters) => statement.run(parameters as BindParams),
          free: () => void statement.free(),
        };
      },
      export: () => database.export(),
      close: () => database.close(),
    };
  };
}
