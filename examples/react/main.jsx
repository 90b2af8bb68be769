import { Map, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?url';
import 'maplibre-gl/dist/maplibre-gl.css';
import { StrictMode, useEffect, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { ShadeLayer } from 'shadecast/maplibre';

setWorkerUrl(workerUrl);

function ShadedMap({ time }) {
  const container = useRef(null);
  const [shade] = useState(() => new ShadeLayer());

  useEffect(() => {
    const style = 'https://tiles.openfreemap.org/styles/positron';
    const map = new Map({ container: container.current, style, center: [11.39, 47.27], zoom: 10 });
    shade.addTo(map);
    // The layer leaves with its map, and can be added to the next.
    return () => map.remove();
  }, [shade]);
  useEffect(() => void shade.setDate(new Date(time)), [shade, time]);

  return <div ref={container} style={{ height: '100%' }} />;
}

function App() {
  const [hour, setHour] = useState(6);
  return (
    <>
      <ShadedMap time={Date.UTC(2026, 8, 23) + hour * 3_600_000} />
      <label style={{ position: 'absolute', top: 8, left: 8 }}>
        Hour, UTC{' '}
        <input
          type="range"
          max={24}
          step={0.1}
          value={hour}
          onChange={(event) => setHour(event.target.valueAsNumber)}
        />
      </label>
    </>
  );
}

createRoot(document.querySelector('#root')).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
