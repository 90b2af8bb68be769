import { freshAnswer } from '../../kit/work/resource';
import { save } from '../../kit/work/save';
import { survey, type Survey } from '../../model/question/survey';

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
  save(`shadecast-${at.lat.toFixed(5)}_${at.lng.toFixed(5)}-${height}m-${ending}`, await content(fresh));
}
