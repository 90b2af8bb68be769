import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { recording } from '../../model/view/workspace';

/** Takes files dropped anywhere on the page. */
export function DropZone({ openFiles }: { openFiles: (files: File[]) => unknown }) {
  const over = useSignal(false);
  useEffect(() => {
    const gone = new AbortController();
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      over.value = event.type === 'dragover' && !recording.value;
      if (event.type === 'drop' && !recording.value) openFiles([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, follow, gone);
    return () => gone.abort();
  }, [openFiles, over]);

  return (
    <div class="drop-zone" hidden={!over.value}>
      <p class="card">Drop points, a route, buildings, a model, elevation or a scene</p>
    </div>
  );
}
