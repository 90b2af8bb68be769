import { Trash2 } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import { IconButton } from './controls';
import { Removing } from './Remove';

interface Props {
  name: string;
  /** Without it, the button is disabled. */
  remove?: () => void;
  /** For what is no part of the scene. */
  hasOwnUndo?: boolean;
  children: ComponentChildren;
}

/** Something that was opened or drawn, with its settings and a button that removes it. */
export function LayerCard({ name, remove, hasOwnUndo, children }: Props) {
  const removing = useContext(Removing);
  const onClick = hasOwnUndo ? remove : () => removing(name, remove!);
  return (
    <div class="layer" role="group" aria-label={name}>
      <div>
        <b>{name}</b>
        <IconButton icon={Trash2} label="Remove" disabled={!remove} onClick={onClick} />
      </div>
      {children}
    </div>
  );
}
