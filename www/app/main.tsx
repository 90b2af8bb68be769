import 'maplibre-gl/dist/maplibre-gl.css';
import './shell/styles/index.css';
import { render } from 'preact';
import { init } from 'shadecast';
import { configReply, hasWebGl2 } from './early';
import { chosenElevation } from './features/map/elevation';
import { areaCaches, install } from './features/offline/install';
import { afterFirstShade } from './kit/map/opening';
import { reasonOf } from './kit/text/problems';
import { loadLocale } from './kit/work/tasks';
import { loadConfig } from './model/settings/config';
import { App } from './shell/App';
import { openSampleTown } from './shell/sample-town';
import { wouldLose } from './shell/scene';
import { start } from './shell/start';
import { welcome } from './shell/welcome';

const splash = document.querySelector('#splash')!;

try {
  if (!hasWebGl2) {
    throw new Error(
      'It needs WebGL2, which this browser lacks or has turned off. Turn on hardware acceleration in its settings, ' +
        'or use a current Chrome, Edge, Firefox or Safari.',
    );
  }
  await Promise.all([init(), loadConfig(configReply)]);
  void areaCaches();
  const running = await start();
  const { map, shade, markers } = running;
  // For the browser's console, and for tests.
  Object.assign(window, { shadecast: { map, shade, markers } });
  splash.classList.add('lifted');
  await afterFirstShade(shade);
  render(<App {...running} />, document.querySelector('#app')!);
  welcome(chosenElevation.value.id, () => void openSampleTown(running));
  splash.remove();
  const atLeisure = () => (loadLocale(), install(() => wouldLose(running.keeper)));
  shade.whenIdle().then(atLeisure, atLeisure);
} catch (error) {
  const message = splash.querySelector('p')!;
  splash.classList.remove('lifted');
  message.role = 'alert';
  message.textContent = `Shadecast could not start. ${reasonOf(error)}`;
}
