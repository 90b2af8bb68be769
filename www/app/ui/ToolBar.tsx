import { tool } from '../state/store';
import { corners, finishBuilding } from '../surface/planned';

const HINTS = {
  box: 'Drag a box around the markers.',
  lasso: 'Draw a loop around the markers.',
  building: 'Click the building’s corners, one after another.',
};

/** In place of the panel, while the map is being drawn on. */
export function ToolBar() {
  return (
    <div class="notice tool-bar card">
      <p role="status">{HINTS[tool.value!]}</p>
      {tool.value === 'building' && (
        <button class="button primary" disabled={corners.value.length < 3} onClick={finishBuilding}>
          Done
        </button>
      )}
      <button class="button" onClick={() => (tool.value = null)}>
        Cancel
      </button>
    </div>
  );
}
