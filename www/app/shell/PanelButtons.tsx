import { FolderOpen, Layers, Share2, Video } from 'lucide-preact';
import { panel, recording, togglePanel } from '../model/view/workspace';

const PANELS = [
  { name: 'settings', label: 'Map', icon: Layers },
  { name: 'data', label: 'Data', icon: FolderOpen },
  { name: 'record', label: 'Record', icon: Video },
  { name: 'share', label: 'Share', icon: Share2 },
] as const;

export function PanelButtons() {
  return (
    <nav class="panel-buttons card" aria-label="Panels" inert={recording.value}>
      {PANELS.map(({ name, label, icon: Icon }) => (
        <button
          key={name}
          title={label}
          aria-label={label}
          aria-expanded={panel.value === name}
          onClick={() => togglePanel(name)}
        >
          <Icon size={20} strokeWidth={1.75} />
          <span>{label}</span>
        </button>
      ))}
    </nav>
  );
}
