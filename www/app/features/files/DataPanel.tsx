import { ChevronRight, FolderOpen } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { FileButton } from '../../kit/widgets/FileButton';
import { Panel } from '../../kit/widgets/Panel';
import { panel, type PanelName } from '../../model/view/workspace';

interface Props {
  openFiles: (files: File[]) => unknown;
  children: ComponentChildren;
}

export function DataPanel({ openFiles, children }: Props) {
  return (
    <Panel title="Data">
      <FileButton class="primary" multiple take={openFiles}>
        <FolderOpen size={16} /> Open files
      </FileButton>
      <p class="note">
        Or drop them on the map: tables, GIS files, GPX, lidar, elevation, IFC and other models, weather, or a saved
        scene. They stay on your device.
      </p>
      {children}
    </Panel>
  );
}

/** Leads to the panel of a file, if that file is open. */
export function OpenedFile({ file, shownIn }: { file?: File | null; shownIn: PanelName }) {
  return file ? (
    <button class="button opened" onClick={() => (panel.value = shownIn)}>
      <span>{file.name}</span> <ChevronRight size={16} />
    </button>
  ) : null;
}
