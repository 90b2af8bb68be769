import { Trash2 } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { IconButton } from './controls';

/** Something that was opened or drawn, with its settings and a button that removes it. */
export function LayerCard({
  name,
  remove,
  children,
}: {
  name: string;
  remove: () => void;
  children: ComponentChildren;
}) {
  return (
    <div class="layer" role="group" aria-label={name}>
      <div>
        <b>{name}</b>
        <IconButton icon={Trash2} label="Remove" onClick={remove} />
      </div>
      {children}
    </div>
  );
}
