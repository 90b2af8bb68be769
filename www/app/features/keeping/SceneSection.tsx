import { Download } from 'lucide-preact';
import { Problem } from '../../kit/widgets/controls';
import { Keeper } from './keeping';

export function SceneSection({ keeper }: { keeper: Keeper }) {
  const { actions, trouble, isKept } = keeper;
  const { contents, hasWork } = actions.scene;
  return (
    <>
      <h3>Your scene</h3>
      {hasWork.value && trouble.value ? (
        <Problem cause={trouble.value.cause}>{trouble.value.text}</Problem>
      ) : (
        <p class="note" role="status" aria-label="Scene">
          {!hasWork.value
            ? 'What you draw and open is kept in this browser, with its settings and the pin.'
            : isKept.value
              ? 'Kept in this browser. Save it to pass it on, or to keep it for good.'
              : 'Being stored in this browser…'}
        </p>
      )}
      <div class="row">
        <button class="button" onClick={() => void actions.saveFile()}>
          <Download size={16} /> Save scene
        </button>
        <button class="button always" disabled={!hasWork.value} onClick={() => void actions.startAfresh()}>
          Start afresh
        </button>
      </div>
      {contents.value.drawn.features.length > 0 && (
        <button class="button" onClick={() => actions.exportDrawn()}>
          <Download size={16} /> Drawn things as GeoJSON
        </button>
      )}
    </>
  );
}
