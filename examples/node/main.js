// node main.js [SOURCE]: when the sun shines on Innsbruck's old town on the shortest day.
import { surveyPlace, Terrain } from 'shadecast';

const terrain = await Terrain.open(process.argv[2] ?? 'aws');
const place = await surveyPlace(terrain, { lng: 11.393, lat: 47.268 }, { height: 1.7 });

console.log(`Elevation: ${Math.round(place.elevation)} m`);
for (const { start, end } of place.intervals(new Date('2026-12-21T00:00+01:00'), new Date('2026-12-22T00:00+01:00'))) {
  console.log(`Sun from ${start.toISOString()} to ${end.toISOString()}`);
}
