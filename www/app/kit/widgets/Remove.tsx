import { createContext, type ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';

/** Makes a change that removes something, and offers to undo it. `name` is what a notice calls that thing. */
export const Removing = createContext<(name: string, remove: () => void) => void>((_, remove) => remove());

/** A button that removes something, with Undo. It works even while a field holds something unsound. */
export function Remove({ name, remove, children }: { name: string; remove: () => void; children: ComponentChildren }) {
  const removing = useContext(Removing);
  return (
    <button class="button always" onClick={() => removing(name, remove)}>
      {children}
    </button>
  );
}
