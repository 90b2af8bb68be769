import { AttributionControl } from 'maplibre-gl';
import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { loading } from './tiles';

/** The line above the dock: what is still loading, and whose data this is. */
export function Footer({ children }: { children: ComponentChildren }) {
  const { map } = useMap();
  const credits = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const control = new AttributionControl({ compact: false });
    credits.current!.append(control.onAdd(map));
    return () => control.onRemove();
  }, [map]);

  return (
    <div class="footer">
      {children}
      <Loading />
      <div class="credits" ref={credits} tabIndex={-1} />
    </div>
  );
}

function Loading() {
  const { loaded, failed, total } = loading.value;
  if (loaded + failed >= total) return null;
  return (
    <label class="loading card">
      Loading terrain <progress max={total} value={loaded + failed} />
    </label>
  );
}
