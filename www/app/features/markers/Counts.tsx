import { countText } from '../../kit/text/format';
import { Failure } from '../../kit/widgets/Failure';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { lightName, shownBody } from '../../model/question/mode';
import { playing } from '../../model/question/time';
import { answer, attempt, failure, insisted, isTooLarge, MAX_UNASKED, progress, question } from './answer';
import { countWarnings } from './doubts';
import { drawnCounts } from './state';

/** How many markers are in the sun: all of them once they are traced, and until then those in view, as drawn. */
export function Counts({ total }: { total: number }) {
  const { sun, shade, unknown } = answer.value?.counts ?? drawnCounts.value;
  return (
    <div class="stack counts" role="group" aria-label="Count" aria-busy={!answer.value}>
      <p class="headline">
        <span>
          {!answer.value && 'About '}
          <b>{countText(sun)}</b> in {lightName.value}
          {!answer.value && ' in view'}
        </span>{' '}
        <small>{countText(total)} in all</small>
      </p>
      <p class="note">
        {answer.value ? (
          <>
            {countText(shade)} in shade, {countText(unknown)} unknown
            {unknown > 0 && ' for lack of elevation there'}.
          </>
        ) : (
          <Provisional />
        )}
      </p>
      <Warnings list={countWarnings.value} />
      <Assumed list={answer.value?.assumptions} />
      <Failure what="The markers could not be traced." error={failure.value} retry={() => attempt.value++} />
    </div>
  );
}

function Provisional() {
  if (isTooLarge.value) {
    return (
      <>
        Provisional: with more than {countText(MAX_UNASKED)} markers, the count, the colours and the filter follow the
        terrain as it is drawn, and change with the zoom. An export is exact.{' '}
        <button class="link" onClick={() => (insisted.value = question.value)}>
          Trace them all
        </button>
      </>
    );
  }
  if (playing.value || failure.value !== undefined) return <>Provisional: from the terrain as it is drawn.</>;
  return (
    <>
      Provisional, while each line to the {shownBody.value} is traced: {Math.floor(100 * progress.value)}%.
    </>
  );
}
