import { whenGone } from '../../kit/state/owned';
import { notify, withdraw } from '../../kit/work/notices';
import { openWeather, weather } from '../../model/scene/weather';

/** Opens weather that was dropped on the map, and says where its effect is to be seen. */
export async function dropWeather(file: File): Promise<void> {
  if (!(await openWeather(file))) return;
  notify('weather', `Energy now uses the weather in “${file.name}”. Tap a place, and choose Energy.`, { calm: true });
}

whenGone(
  () => weather.value,
  () => withdraw('weather'),
);
