import type { StudyQuestion } from '../../wasm/shadecast_answers.js';
import type { JobContext, OnTerrain } from './context.js';

/** The study's page. The question's `credit` may be HTML, and joins the terrain's own. */
export function study(question: OnTerrain & StudyQuestion, { onProgress, stop }: JobContext) {
  const own = question.terrain.info().attribution;
  const credit = [own, own.includes(question.credit) ? '' : question.credit].filter(Boolean).join(', ');
  return question.terrain.study({ ...question, credit }, onProgress, stop);
}
