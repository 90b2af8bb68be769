/** A scene file: a ZIP archive of `scene.json` and the opened files as they came. This loads on demand. */

import {
  BlobReader,
  BlobWriter,
  configure,
  TextReader,
  TextWriter,
  ZipReader,
  ZipWriter,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import type { WorkOptions } from 'shadecast';
import {
  checkManifest,
  contentsOf,
  damaged,
  manifestOf,
  MAX_FILE,
  unreadable,
  type Contents,
  type FileRef,
} from './format';

const MANIFEST = 'scene.json';
/** In bytes, unpacked. */
const MAX_MANIFEST = 20e6;

// zip.js needs no workers: its work comes in small pieces, between which the page draws.
configure({ useWebWorkers: false });

export async function writeArchive(
  contents: Contents,
  setting: { link: string; elevation: string },
  { signal, onProgress }: WorkOptions,
): Promise<Blob> {
  const files = [...new Set(contents.layers.flatMap((layer) => layer.files))];
  const huge = files.find(({ size }) => size > MAX_FILE);
  if (huge) throw unreadable(`“${huge.name}” is larger than 1,500 MB. Remove it, and pass it on by itself.`);
  const pathOf = (file: File) => `files/${files.indexOf(file) + 1}-${file.name.replaceAll(/[^\p{L}\p{N}._-]/gu, '_')}`;
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const archive = new ZipWriter(new BlobWriter('application/octet-stream'), { signal });
  await archive.add(
    MANIFEST,
    new TextReader(JSON.stringify({ ...manifestOf(contents, pathOf), ...setting }, null, 1)),
    {
      level: 0,
    },
  );
  let done = 0;
  for (const file of files) {
    // Rasters are compressed already.
    const level = /\.(tiff?|zip|pmtiles)$/i.test(file.name) ? 0 : undefined;
    await archive.add(pathOf(file), new BlobReader(file), {
      level,
      onprogress: (bytes) => onProgress?.((done + bytes) / total),
    });
    done += file.size;
  }
  return archive.close();
}

export async function readArchive(file: File, { signal }: WorkOptions): Promise<{ contents: Contents; link?: string }> {
  const broken = () => {
    throw damaged();
  };
  const entries = await new ZipReader(new BlobReader(file), { checkSignature: true, signal })
    .getEntries()
    .catch(broken);
  function member(path: string, limit: number) {
    const entry = entries.find(({ filename }) => filename === path);
    if (!entry || entry.directory) throw damaged();
    if (entry.uncompressedSize > limit)
      throw unreadable(`A part of it is larger than ${(limit / 1e6).toLocaleString('en')} MB.`);
    return entry;
  }
  const parsed = member(MANIFEST, MAX_MANIFEST).getData(new TextWriter()).then<unknown>(JSON.parse);
  const manifest = checkManifest(await parsed.catch(broken));
  const blobs = new Map<string, Promise<Blob>>();
  async function fileAt({ name, path }: FileRef) {
    if (!blobs.has(path)) blobs.set(path, member(path, MAX_FILE).getData(new BlobWriter()).catch(broken));
    return new File([await blobs.get(path)!], name);
  }
  return { contents: await contentsOf(manifest, fileAt), link: manifest.link };
}
