/** What several jobs do to read a file of features. These are no jobs themselves. */

import type { OpenSqlite, ParquetFile, WebVectorFile } from '../../wasm/shadecast_files.js';
import { bytesOf, readWith, type SentFile } from '../core/files.js';
import type { JobContext } from './context.js';

/** A file, and then its sidecars. */
export type SentFiles = [SentFile, ...SentFile[]];

/** The exports of the modules in `www/src/engines`. */
type SqliteEngine = { load(): Promise<OpenSqlite> };
type ParquetEngine = { read(bytes: Uint8Array, signal: AbortSignal): Promise<ParquetFile> };

export const sqliteFor = async ({ engine }: JobContext) => (await engine<SqliteEngine>('sqlite')).load();

/** Opens a file, with SQLite or Parquet if it needs that, and gives it to `use`. */
export async function withVectorFile<Result>(
  [file, ...beside]: SentFiles,
  context: JobContext,
  use: (opened: WebVectorFile) => Result,
): Promise<Result> {
  const sidecars = new (await context.readers()).WebSidecars();
  for (const { name, data } of beside) sidecars.add(name, await bytesOf(data));
  return readWith(file, async (bytes) => {
    const opened = sidecars.open(file.name, bytes);
    try {
      const sqlite = opened.needsSqlite ? await sqliteFor(context) : undefined;
      const parquet = opened.needsParquet ? await context.engine<ParquetEngine>('parquet') : undefined;
      opened.lend(sqlite, await parquet?.read(bytes, context.signal));
      return use(opened);
    } finally {
      opened.free();
    }
  });
}
