import 'maplibre-gl/dist/maplibre-gl.css';
import './styles/index.css';
import { render } from 'preact';
import { init } from 'shadecast';
import { configReply, hasWebGl2 } from './early';
import { chosenElevation } from './map/elevation';
import { createScene, SceneContext } from './map/scene';
import { keepScene, resumeAddress } from './scene/keeping';
import { loadConfig } from './state/config';
import { followAddress } from './state/link';
import { reasonOf } from './state/notices';
import { afterFirstShade } from './state/opening';
import { loadLocale } from './state/tasks';
import { App } from './ui/App';
import { welcome } from './ui/welcome';

const splash = document.querySelector('#splash')!;

try {
  if (!hasWebGl2) {
    throw new Error(
      'It needs WebGL2, which this browser lacks or has turned off. Turn on hardware acceleration in its settings, ' +
        'or use a current Chrome, Edge, Firefox or Safari.',
    );
  }
  await Promise.all([init(), loadConfig(configReply)]);
  resumeAddress();
  const scene = await createScene();
  keepScene(scene.map);
  followAddress(scene.map);
  // For the browser's console, and for tests.
  Object.assign(window, { shadecast: scene });
  splash.classList.add('lifted');
  await afterFirstShade(scene.shade);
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
  splash.classList.remove('lifted');
  message.role = 'alert';
  message.textContent = `Shadecast could not start. ${reasonOf(error)}`;
}
