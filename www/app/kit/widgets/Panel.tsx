import { X } from 'lucide-preact';
import { createContext, type ComponentChildren, type TargetedMouseEvent } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from './controls';
import { useSheet } from './sheet';

/** How the panel's button closes it. Without a function, the button is disabled. */
export const ClosePanel = createContext<(() => void) | undefined>(undefined);

/**
 * While a field holds something that cannot be used, a button leads back to that field and does nothing else. The
 * dock's fields count too, since exports, films and links are of what they set.
 */
function holdBack(event: TargetedMouseEvent<HTMLDivElement>): void {
  const unsound = document.querySelector<HTMLElement>('[aria-invalid=true]');
  if (!unsound || !(event.target as Element).closest('.button:not(.always)')) return;
  event.preventDefault();
  event.stopPropagation();
  unsound.focus();
}

interface Props {
  title: string;
  name?: string;
  /** It is read together with the map, which on a phone then keeps half of the screen. */
  isAnswer?: boolean;
  children: ComponentChildren;
}

/** The one open panel: a card beside the map, or a sheet above the dock on a phone. */
export function Panel({ title, name = title, isAnswer, children }: Props) {
  const sheet = useSheet(title);
  const close = useContext(ClosePanel);
  const body = useRef<HTMLDivElement>(null);
  // Focus goes into the panel and comes back, unless it is on the map, where the keys go on moving it.
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const element = body.current!;
    if (!(opener instanceof HTMLElement) || opener.closest('#map')) return;
    element.focus({ preventScroll: true });
    return () => void (element.parentElement!.contains(document.activeElement) && opener.focus());
  }, []);

  return (
    <section class={isAnswer ? 'panel card answer' : 'panel card'} aria-label={name} data-stop={sheet.stop}>
      <header {...sheet.handle}>
        <button class="grip" aria-label={`Sheet: ${sheet.stop}`} onClick={sheet.next} />
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" disabled={!close} onClick={close} />
      </header>
      <div class="panel-body" ref={body} tabIndex={0} onClickCapture={holdBack}>
        {children}
      </div>
    </section>
  );
}
