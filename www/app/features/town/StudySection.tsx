import type { Signal } from '@preact/signals';
import { FileText, Plus, X } from 'lucide-preact';
import { useContext } from 'preact/hooks';
import { local } from '../../kit/text/calendar';
import { fileName, stemOf } from '../../kit/text/names';
import { Field } from '../../kit/widgets/controls';
import { Removing } from '../../kit/widgets/Remove';
import { withProgress } from '../../kit/work/job';
import { notifyFailure, withdraw } from '../../kit/work/notices';
import { save } from '../../kit/work/save';
import { placeYear, placeZone } from '../../model/question/survey';
import { time } from '../../model/question/time';
import { featureOf } from '../../model/scene/drawn';
import { planned } from '../../model/scene/planned';
import { specWith } from '../../model/scene/spec';
import { askScene } from '../../model/scene/surface';
import { isStudied, things } from '../../model/scene/things';
import { weather } from '../../model/scene/weather';
import { studySettings } from './stored';
import { ThingLayers } from './ThingLayers';

const MOST = 8;

async function saveStudy(): Promise<void> {
  withdraw('study');
  const title = studySettings.title.value;
  const settings = {
    title,
    description: studySettings.description.value,
    author: studySettings.author.value,
    dates: studySettings.dates.value,
    times: studySettings.times.value,
    year: placeYear.value,
  };
  const timeZone = placeZone.value;
  const spec = specWith([...planned.value.map(featureOf), ...things.value]);
  if (weather.value)
    spec.layers.push({ kind: 'weather', source: weather.value.weather, name: weather.value.file.name });
  try {
    // A layer that cannot be read is an error here: a study without it would mislead whoever it is sent to.
    const { page } =
      (await withProgress('Making the study', (work) =>
        askScene(spec, { ask: 'study', ...settings, page: true }, { timeZone, ...work }),
      )) ?? {};
    if (page) save(fileName('html', 'study', stemOf(title)), new Blob([page], { type: 'text/html' }));
  } catch (error) {
    notifyFailure('study', 'The study was not made.', error);
  }
}

export function StudySection() {
  const { title, description, author, dates, times } = studySettings;
  const now = () => local(time.value, placeZone.value).toPlainDateTime().toString();
  return (
    <>
      <h3>Study</h3>
      <p class="note">
        One page to print: shadow plans before and after, and figures for each window, garden and roof. Add a window or
        a roof from its pin. The windows of an IFC model are in it already.
      </p>
      <ThingLayers accepts={isStudied} />
      <Field label="Title">
        <input
          defaultValue={title.value}
          maxLength={120}
          onInput={(event) => (title.value = event.currentTarget.value.trim())}
        />
      </Field>
      <Field label="The proposal in your words">
        <textarea
          defaultValue={description.value}
          maxLength={4000}
          onInput={(event) => (description.value = event.currentTarget.value.trim())}
        />
      </Field>
      <Field label="Author">
        <input
          defaultValue={author.value}
          maxLength={120}
          onInput={(event) => (author.value = event.currentTarget.value.trim())}
        />
      </Field>
      <Choices what="date" list={dates} usual="The equinox and both solstices" next={() => now().slice(0, 10)} />
      <Choices what="time" list={times} usual="Morning, noon and afternoon" next={() => now().slice(11, 16)} />
      <button class="button primary" onClick={() => void saveStudy()}>
        <FileText size={16} /> Make the study
      </button>
    </>
  );
}

interface ChoicesProps {
  what: 'date' | 'time';
  list: Signal<string[]>;
  usual: string;
  /** The map's date or time, with which a new entry starts. */
  next: () => string;
}

function Choices({ what, list, usual, next }: ChoicesProps) {
  const removing = useContext(Removing);
  return (
    <div class="choices" role="group" aria-label={`The study’s ${what}s`}>
      {list.value.length === 0 && <p class="note">{usual}</p>}
      {list.value.map((text, index) => (
        <span key={index}>
          <input
            type={what}
            aria-label={`${what} ${index + 1}`}
            value={text}
            onChange={({ currentTarget: { value } }) => (list.value = list.value.with(index, value || text))}
          />
          <button
            aria-label={`Remove ${text}`}
            onClick={() => removing(text, () => (list.value = list.value.toSpliced(index, 1)))}
          >
            <X size={16} />
          </button>
        </span>
      ))}
      {list.value.length < MOST && (
        <button class="link" onClick={() => (list.value = [...list.value, next()])}>
          <Plus size={14} /> Add a {what}
        </button>
      )}
    </div>
  );
}
