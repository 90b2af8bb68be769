import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { Select } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { reportingFailure } from '../../kit/work/notices';
import { vectorFile } from '../../model/scene/vectors';
import { encodingQuestion, openPointFile } from './open';

const ENCODINGS = {
  'windows-1252': 'Western European (Windows-1252)',
  'windows-1250': 'Central European (Windows-1250)',
  'windows-1251': 'Cyrillic (Windows-1251)',
  'windows-1253': 'Greek (Windows-1253)',
  'windows-1254': 'Turkish (Windows-1254)',
  'windows-1255': 'Hebrew (Windows-1255)',
  'windows-1256': 'Arabic (Windows-1256)',
  'windows-1257': 'Baltic (Windows-1257)',
  macintosh: 'Western European (Mac)',
  shift_jis: 'Japanese (Shift JIS)',
  gb18030: 'Simplified Chinese (GB 18030)',
  big5: 'Traditional Chinese (Big5)',
  'euc-kr': 'Korean (EUC-KR)',
};

/** Asks in which encoding a table was saved, and shows some of its lines in the chosen encoding. */
export function EncodingPanel() {
  const asked = encodingQuestion.value;
  return asked && <EncodingForm key={asked.file} {...asked} />;
}

function EncodingForm({ file, reading }: NonNullable<typeof encodingQuestion.value>) {
  const { map } = useMap();
  const encoding = useSignal<keyof typeof ENCODINGS>('windows-1252');
  const head = useSignal(new ArrayBuffer(0));
  useEffect(
    () =>
      void (vectorFile(file).files.find(({ name }) => /dbf$/i.test(name)) ?? file)
        .slice(0, 1 << 16)
        .arrayBuffer()
        .then((bytes) => (head.value = bytes)),
    [file, head],
  );
  const lines = new TextDecoder(encoding.value).decode(head.value).split(/[\r\n]+| {3,}/);
  const open = () => reportingFailure(file, () => openPointFile(map, file, { ...reading, encoding: encoding.value }));
  return (
    <Panel title={file.name} name="Encoding">
      <p class="note">
        This file does not say how its letters are stored. Choose the encoding in which they read right.
      </p>
      <Select label="Encoding" value={encoding} options={ENCODINGS} />
      <ul class="note bad-rows" aria-label="Some of its lines">
        {lines
          .filter((line) => /\P{ASCII}/u.test(line))
          .slice(0, 3)
          .map((line, index) => (
            <li key={index}>{line.slice(0, 80)}</li>
          ))}
      </ul>
      <button class="button primary" onClick={() => void open()}>
        Open
      </button>
    </Panel>
  );
}
