import type { StudyQuestion } from '../../wasm/shadecast_answers.js';
import type { JobContext, OnTerrain } from './context.js';

/** The study's page. The question's `credit` may be HTML, and joins the terrain's own. */
export async function study(question: OnTerrain & StudyQuestion, { readers, onProgress, stop }: JobContext) {
  const own = question.terrain.info().attribution;
  const html = [own, own.includes(question.credit) ? '' : question.credit].filter(Boolean).join(', ');
  const credit = html && (await readers()).plainCredit(html);
  return question.terrain.study({ ...question, credit }, onProgress, stop);
}
