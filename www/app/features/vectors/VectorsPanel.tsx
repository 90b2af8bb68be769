import { useSignal } from '@preact/signals';
import { lens } from '../../kit/state/lens';
import { codeOf, reasonOf } from '../../kit/text/problems';
import { Field, Problem, Select } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { reportingFailure } from '../../kit/work/notices';
import { likeliestUse, openLayer, question, USES, usesOf, type Question, type Use } from './open';

/** Asks which layer of a file to open, as what, and in which CRS if it names none. */
export function VectorsPanel() {
  const asked = question.value;
  return asked && <VectorsForm key={asked.files[0]} asked={asked} />;
}

function VectorsForm({ asked }: { asked: Question }) {
  const { files, layers } = asked;
  const [file] = files;
  const likeliest = layers.findIndex((layer) => likeliestUse(layer) === (asked.use ?? 'buildings'));
  const index = useSignal(String(Math.max(likeliest, 0)));
  const layer = layers[Number(index.value)]!;
  const chosenUse = useSignal(asked.use);
  const use = lens<Use>(
    () => usesOf(layer).find((fitting) => fitting === chosenUse.value) ?? likeliestUse(layer),
    (chosen) => (chosenUse.value = chosen),
  );
  const crs = useSignal('');
  const problem = useSignal('');
  const lacksCrs = !layer.hasCrs && !crs.value.trim();

  async function open() {
    problem.value = '';
    await openLayer(asked, layer, use.value, layer.hasCrs ? undefined : crs.value.trim()).catch((error: unknown) => {
      if (codeOf(error) !== 'crs-unknown') throw error;
      problem.value = reasonOf(error);
    });
  }
  function onSubmit(event: Event) {
    event.preventDefault();
    void reportingFailure(file, open);
  }
  const layerNames = Object.fromEntries(layers.map(({ name, kinds }, at) => [at, `${name} (${kinds.join(', ')})`]));
  const useNames = Object.fromEntries(usesOf(layer).map((fitting) => [fitting, USES[fitting]]));
  const isLoneShp = /\.shp$/i.test(file.name) && files.length === 1;
  return (
    <Panel title={file.name} name="Layer">
      <form style="display: contents" onSubmit={onSubmit}>
        {layers.length > 1 && <Select label="Layer" value={index} options={layerNames} />}
        <Select label="Open as" value={use} options={useNames} />
        {!layer.hasCrs && (
          <>
            <p class="note">
              It does not say where on earth it lies, in a way that is known here.{' '}
              {isLoneShp && 'A Shapefile has several parts: drop its .shp, .dbf and .prj together. '}
              Its publisher names the CRS.
            </p>
            <Field label="Its CRS">
              <input placeholder="EPSG:25830" onInput={(event) => (crs.value = event.currentTarget.value)} />
            </Field>
          </>
        )}
        <Problem>{problem.value}</Problem>
        <button class="button primary" disabled={lacksCrs}>
          Open
        </button>
      </form>
    </Panel>
  );
}
