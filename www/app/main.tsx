import 'maplibre-gl/dist/maplibre-gl.css';
import './styles/index.css';
import { render } from 'preact';
import { init } from 'shadecast';
import { chosenElevation } from './map/elevation';
import { createScene, requireWebGl2, SceneContext } from './map/scene';
import { keepScene, resumeAddress } from './scene/keeping';
import { loadConfig } from './state/config';
import { followAddress } from './state/link';
import { reasonOf } from './state/notices';
import { applyPreferences } from './state/preferences';
import { loadLocale } from './state/tasks';
import { App } from './ui/App';
import { welcome } from './ui/welcome';

const splash = document.querySelector('#splash')!;

try {
  applyPreferences();
  const loading = Promise.all([init(), loadConfig()]);
  // A page's first context is slow to come, so it is asked for while those load.
  requireWebGl2();
  await loading;
  resumeAddress();
  const scene = await createScene();
  keepScene(scene.map);
  followAddress(scene.map);
  // For the browser's console, and for tests.
  Object.assign(window, { shadecast: scene });
  render(
    <SceneContext value={scene}>
      <App />
    </SceneContext>,
    document.querySelector('#app')!,
  );
  welcome(chosenElevation.value.id);
  splash.remove();
  scene.shade.whenIdle().then(loadLocale, loadLocale);
} catch (error) {
  const message = splash.querySelector('p')!;
  message.role = 'alert';
  message.textContent = `Shadecast could not start. ${reasonOf(error)}`;
}
