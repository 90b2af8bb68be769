/** The card of `shadecast info`. One is open at a time, and its file is outlined on the map. */

import { computed, signal } from '@preact/signals';
import { LngLat, type Map as MapLibreMap } from 'maplibre-gl';
import { useEffect, useState } from 'preact/hooks';
import { fileInfo, type FileInfo } from 'shadecast';
import { useMap } from '../map/context';
import { EDGE_OF_MAP, showBounds } from '../map/frame';
import { showGeoJson } from '../map/style';
import { reasonOf } from '../text/problems';
import type { AboutProps } from './about-props';
import './file-card.css';

type Bounds = NonNullable<FileInfo['bounds']>;

/** A card takes a second reading of its file. For one of more bytes, it waits until it is asked for. */
const READ_AT_ONCE = 50e6;
/** These are described by their first reading. */
const RASTER = /\.(tiff?|asc|hgt|la[sz]|grid|pmtiles)$/i;

/** The file that was opened last, or whose card the person has opened. */
const chosen = signal<{ file: File; isOpen: boolean } | null>(null);
const seen = new WeakSet<File>();
const known = new WeakMap<File, { key: string; info: Promise<FileInfo> }>();
const outlined = signal<Bounds | null>(null);
const followed = new WeakSet<MapLibreMap>();

const outline = computed((): GeoJSON.Feature[] => {
  if (!outlined.value) return [];
  const [west, , east] = outlined.value;
  const [south, north] = [Math.max(outlined.value[1], -EDGE_OF_MAP), Math.min(outlined.value[3], EDGE_OF_MAP)];
  const coordinates = [west, east, east, west, west].map((lng, at) => [lng, at === 2 || at === 3 ? north : south]);
  return [{ type: 'Feature', properties: {}, geometry: { type: 'LineString', coordinates } }];
});

function useOutline(bounds?: Bounds) {
  const { map } = useMap();
  useEffect(() => {
    if (!bounds) return;
    if (!followed.has(map)) {
      followed.add(map);
      showGeoJson(map, 'file-outline', outline, [
        { type: 'line', paint: { 'line-color': '#fff', 'line-width': 4, 'line-opacity': 0.8 } },
        { type: 'line', paint: { 'line-color': '#7a3fd1', 'line-width': 2, 'line-dasharray': [3, 2] } },
      ]);
    }
    outlined.value = bounds;
    return () => void (outlined.peek() === bounds && (outlined.value = null));
  }, [map, bounds?.join()]);
}

function useInfo({ files, options }: AboutProps, isWanted: boolean) {
  const [answer, setAnswer] = useState<{ file: File; info?: FileInfo; problem?: string }>();
  const [file] = files;
  const { crs, zUnit, layer, encoding, columns } = options ?? {};
  const key = JSON.stringify([crs, zUnit, layer, encoding, columns]);
  useEffect(() => {
    if (!isWanted) return;
    if (known.get(file)?.key !== key) known.set(file, { key, info: fileInfo(files, options) });
    let isCurrent = true;
    known.get(file)!.info.then(
      (info) => isCurrent && setAnswer({ file, info }),
      (error: unknown) => (known.delete(file), isCurrent && setAnswer({ file, problem: reasonOf(error) })),
    );
    return () => void (isCurrent = false);
  }, [file, key, isWanted]);
  return answer?.file === file ? answer : {};
}

const lengthText = (metres: number) => (metres < 2000 ? `${metres.toFixed(0)} m` : `${(metres / 1000).toFixed(1)} km`);

/** Such as `47.2500° N, 11.4000° E, 8 m by 7 m`. */
function whereText([west, south, east, north]: Bounds): string {
  const { lng, lat } = new LngLat((west + east) / 2, (south + north) / 2).wrap();
  const place = `${Math.abs(lat).toFixed(4)}° ${lat < 0 ? 'S' : 'N'}, ${Math.abs(lng).toFixed(4)}° ${lng < 0 ? 'W' : 'E'}`;
  const size = [(east - west) * Math.cos((lat * Math.PI) / 180), north - south].map((degrees) => degrees * 111_195);
  return size.some(Boolean) ? `${place}, ${size.map(lengthText).join(' by ')}` : place;
}

export function FileCard(props: AboutProps) {
  const { map } = useMap();
  const [file] = props.files;
  useEffect(() => {
    if (!seen.has(file) && !props.isQuiet)
      chosen.value = { file, isOpen: file.size <= READ_AT_ONCE || RASTER.test(file.name) };
    seen.add(file);
  }, [file]);
  const isChosen = chosen.value?.file === file;
  const isOpen = isChosen && chosen.value!.isOpen;
  const { info, problem }: { info?: FileInfo; problem?: string } = useInfo(props, isOpen);
  const bounds = props.report?.bounds ?? info?.bounds;
  useOutline(isChosen ? bounds : undefined);

  function toggle(event: Event) {
    event.preventDefault();
    chosen.value = isOpen ? null : { file, isOpen: true };
  }
  const told = [...(props.told ?? []), ...(props.report?.warnings ?? [])];
  const untold = (lines: string[]) => lines.filter((line) => !told.some((part) => line.includes(part)));
  const rows = info && {
    Format: [info.format],
    Contents: untold(info.contents),
    'Lies at': bounds ? [whereText(bounds)] : [],
    CRS: [info.crs],
    Units: [info.units],
    Resolution: [info.resolution],
    Notes: untold(info.warnings),
  };
  return (
    <details class="about" open={isOpen}>
      <summary onClick={toggle}>About this file</summary>
      {isOpen && !rows && <p class="note">{problem ?? 'Reading…'}</p>}
      {isOpen && rows && (
        <dl>
          {Object.entries(rows).map(([name, lines]) => lines.some(Boolean) && <Row key={name} {...{ name, lines }} />)}
        </dl>
      )}
      {isOpen && bounds && (
        <button class="link" onClick={() => showBounds(map, { bounds }, bounds[0] === bounds[2] ? 10 : 19)}>
          Show it on the map
        </button>
      )}
    </details>
  );
}

function Row({ name, lines }: { name: string; lines: (string | undefined)[] }) {
  return (
    <>
      <dt>{name}</dt>
      {lines.map((line, index) => (
        <dd key={index}>{line}</dd>
      ))}
    </>
  );
}
