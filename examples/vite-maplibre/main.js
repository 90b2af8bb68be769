import { Map, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?url';
import 'maplibre-gl/dist/maplibre-gl.css';
import { MarkerLayer, ShadeLayer } from 'shadecast/maplibre';

// MapLibre 6 asks this of every bundled page.
setWorkerUrl(workerUrl);

const style = 'https://tiles.openfreemap.org/styles/positron';
const map = new Map({ container: 'map', style, center: [11.39, 47.27], zoom: 10 });
const shade = new ShadeLayer({ date: new Date('2026-09-23T06:00Z') }).addTo(map);

const points = { lng: [11.33, 11.45], lat: [47.277, 47.27] };
const markers = new MarkerLayer(shade, { points, size: 16 }).addTo(map);
markers.on('count', ({ sun }) => (document.title = `${sun} in sun`));
