import { useSignal, type ReadonlySignal } from '@preact/signals';
import { Check, Copy, Share } from 'lucide-preact';
import { useRef } from 'preact/hooks';
import { Field, Problem } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';

const SAFE_LENGTH = 4000;

export function SharePanel({ fragment }: { fragment: ReadonlySignal<string> }) {
  const url = new URL(fragment.value, location.href).href;
  const copied = useSignal('');
  const input = useRef<HTMLTextAreaElement>(null);

  async function copy() {
    // Where the browser withholds the clipboard, the link is at least selected.
    input.current!.select();
    await navigator.clipboard.writeText(url);
    copied.value = url;
  }

  return (
    <Panel title="Share">
      <Field label="Link to this view">
        <textarea ref={input} readOnly rows={3} value={url} onFocus={(event) => event.currentTarget.select()} />
      </Field>
      <div class="row">
        <button class="button primary" onClick={() => void copy().catch(() => {})}>
          {copied.value === url ? <Check size={16} /> : <Copy size={16} />}
          <span aria-live="polite">{copied.value === url ? 'Copied' : 'Copy link'}</span>
        </button>
        {'share' in navigator && (
          <button class="button" onClick={() => void navigator.share({ title: document.title, url }).catch(() => {})}>
            <Share size={16} /> Send
          </button>
        )}
      </div>
      <p class="note">
        It restores the view, time, mode, pin and the buildings that you drew. Trees, changes and files stay on your
        device: to pass them on, save the scene under Data.
      </p>
      <Problem>
        {url.length > SAFE_LENGTH && 'Some apps cut off a link this long. Save the scene, and send that instead.'}
      </Problem>
    </Panel>
  );
}
