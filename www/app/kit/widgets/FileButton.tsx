import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';

interface Props {
  class?: string;
  title?: string;
  multiple?: boolean;
  take: (files: File[]) => unknown;
  children: ComponentChildren;
}

/** A button that asks for files. The same file can be chosen twice in a row. */
export function FileButton({ class: extra = '', title, multiple, take, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  function onChange({ currentTarget }: { currentTarget: HTMLInputElement }) {
    take([...currentTarget.files!]);
    currentTarget.value = '';
  }
  return (
    <>
      <button class={`button ${extra}`} title={title} onClick={() => input.current!.click()}>
        {children}
      </button>
      <input ref={input} type="file" multiple={multiple} hidden onChange={onChange} />
    </>
  );
}
