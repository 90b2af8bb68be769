import { Undo2 } from 'lucide-preact';
import { IconButton } from '../../kit/widgets/controls';
import { tool } from '../../model/view/workspace';
import { closeOutline, corners, undoCorner } from './outline';

/** Stands in for the panel while a tool is in hand. */
export function ToolBar() {
  const inHand = tool.value;
  if (!inHand) return null;
  const canClose = corners.value.length >= 3;
  return (
    <div class="notice tool-bar card">
      <p role="status">{canClose ? 'Add corners, or close it on the first.' : inHand.hint}</p>
      {inHand.gesture === 'outline' && (
        <>
          <IconButton icon={Undo2} label="Undo corner" disabled={corners.value.length === 0} onClick={undoCorner} />
          <button class="button primary" disabled={!canClose} onClick={closeOutline}>
            Done
          </button>
        </>
      )}
      <button class="button" onClick={() => (tool.value = null)}>
        {inHand.gesture === 'click' ? inHand.exit : 'Cancel'}
      </button>
    </div>
  );
}
