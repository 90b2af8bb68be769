import type { FunctionComponent } from 'preact';
import { useEffect } from 'preact/hooks';
import { Footer } from '../map/Footer';
import { SunLines } from '../map/SunLines';
import { RecordPanel, Viewfinder } from '../record/RecordPanel';
import { Search } from '../search/Search';
import { SettingsPanel } from '../settings/SettingsPanel';
import { sunLines } from '../state/preferences';
import { mode, panel, type PanelName } from '../state/store';
import { Dock } from '../time/Dock';
import { onShortcut } from '../time/keys';
import { TimePanel } from '../time/TimePanel';
import { Notices } from './Notices';
import { SharePanel } from './SharePanel';
import { MapButtons, PanelButtons } from './Tools';

const PANELS: Partial<Record<PanelName, FunctionComponent>> = {
  time: TimePanel,
  settings: SettingsPanel,
  record: RecordPanel,
  share: SharePanel,
};

export function App() {
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  const OpenPanel = panel.value && PANELS[panel.value];

  return (
    <>
      {panel.value === 'record' ? <Viewfinder /> : sunLines.value && mode.value === 'shade' && <SunLines />}
      <div class="layout">
        <Search />
        <PanelButtons />
        <Notices />
        {OpenPanel && <OpenPanel />}
        <MapButtons />
        <Footer />
        <Dock />
      </div>
    </>
  );
}
