import type { ShadedMap } from '../../kit/map/context';
import { useWorldCanopy } from '../../model/scene/trees';
import { dropWorldCanopy } from '../../model/scene/world-canopy';

export function followWorldCanopy({ shade }: ShadedMap): void {
  shade.on('error', ({ error }) => useWorldCanopy.value && error.code === 'trees' && dropWorldCanopy(error));
}
