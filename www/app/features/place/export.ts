import type { Body } from 'shadecast';
import { notifyFailure } from '../../kit/work/notices';
import { freshAnswer } from '../../kit/work/resource';
import { save } from '../../kit/work/save';
import { stanceOf, survey, type Survey } from '../../model/question/survey';
import { askScene, shownSpec } from '../../model/scene/surface';

/**
 * Saves an answer for the pin and the height as they are now, waiting for their survey if it is still under way. The
 * file's name holds both, and then `ending`.
 */
export async function savePlaceFile(
  ending: string,
  content: (survey: Survey) => BlobPart | Promise<BlobPart>,
): Promise<void> {
  const fresh = await freshAnswer(survey);
  if (!fresh) return;
  const { at, height } = fresh;
  try {
    save(`shadecast-${at.lat.toFixed(5)}_${at.lng.toFixed(5)}-${height}m-${ending}`, await content(fresh));
  } catch (error) {
    notifyFailure('export', 'The file was not made.', error);
  }
}

/** The JSON of `shadecast point`, with the scene's sources and warnings. It says so if a layer could not be read. */
export async function placeJson(
  { at, height }: Survey,
  [from, to]: [Date, Date],
  body: Body,
  timeZone: string,
): Promise<string> {
  const query = { at: { lon: at.lng, lat: at.lat }, period: { from, to }, eye: { ...stanceOf(at), height }, body };
  const answer = await askScene(shownSpec(), { ask: 'place', ...query }, { timeZone, onFailure: () => {} });
  return `${JSON.stringify(answer, (_, value: unknown) => value ?? null)}\n`;
}
