import type { Signal } from '@preact/signals';
import type { LucideIcon } from 'lucide-preact';
import type { ButtonHTMLAttributes, ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import { reasonOf } from '../text/problems';
import { Field } from './Field';

export { Field };
export { CheckedField, NumberField } from './fields';

type IconButtonProps = { icon: LucideIcon; label: string; class?: string } & ButtonHTMLAttributes;

export function IconButton({ icon: Icon, label, class: extra = '', ...rest }: IconButtonProps) {
  return (
    <button type="button" class={`icon ${extra}`} aria-label={label} title={label} {...rest}>
      <Icon size={20} strokeWidth={1.75} />
    </button>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  value: Signal<T>;
  /** Each value's text. */
  options: Partial<Record<T, string>>;
}

export function Segmented<T extends string>({
  label,
  value,
  options,
  children,
}: ChoiceProps<T> & { children?: ComponentChildren }) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as T[]).map((id) => (
        <label key={id}>
          <input type="radio" name={name} checked={value.value === id} onChange={() => (value.value = id)} />
          {options[id]}
        </label>
      ))}
      {children}
    </div>
  );
}

export function Select<T extends string>({ label, value, options }: ChoiceProps<T>) {
  return (
    <Field label={label}>
      <select value={value.value} onChange={(event) => (value.value = event.currentTarget.value as T)}>
        {(Object.keys(options) as T[]).map((id) => (
          <option key={id} value={id}>
            {options[id]}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function Switch({ label, value }: { label: string; value: Signal<boolean> }) {
  return (
    <label class="switch">
      {label}
      <input type="checkbox" role="switch" checked={value.value} onChange={() => (value.value = !value.value)} />
    </label>
  );
}

/** Names and their values, in two columns. */
export function Facts({ rows }: { rows: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {rows.map(([name, value], index) => (
        <div key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What went wrong, in plain words. `cause` is the error behind it. */
export function Problem({ children, cause }: { children: ComponentChildren; cause?: unknown }) {
  return children ? (
    <div class="problem" role="alert">
      {children}
      <Details cause={cause} />
    </div>
  ) : null;
}

/** An error's own message, for those who ask. */
export function Details({ cause }: { cause: unknown }) {
  return cause === undefined ? null : (
    <details class="cause">
      <summary>Details</summary>
      {reasonOf(cause)}
    </details>
  );
}
