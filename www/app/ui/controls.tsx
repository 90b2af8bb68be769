import type { Signal } from '@preact/signals';
import type { LucideIcon } from 'lucide-preact';
import type { ButtonHTMLAttributes, ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';

type IconButtonProps = { icon: LucideIcon; label: string; class?: string } & ButtonHTMLAttributes;

export function IconButton({ icon: Icon, label, class: extra = '', ...rest }: IconButtonProps) {
  return (
    <button type="button" class={`icon ${extra}`} aria-label={label} title={label} {...rest}>
      <Icon size={20} strokeWidth={1.75} />
    </button>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  value: Signal<T>;
  /** Each value's text. */
  options: Partial<Record<T, string>>;
}

export function Segmented<T extends string>({ label, value, options }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as T[]).map((id) => (
        <label key={id}>
          <input type="radio" name={name} checked={value.value === id} onChange={() => (value.value = id)} />
          {options[id]}
        </label>
      ))}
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

interface NumberProps {
  label: string;
  value: Signal<number>;
  min: number;
  max: number;
  step?: number | 'any';
}

/** A number out of range is not taken, and the browser says which range is. */
export function NumberField({ label, value, min, max, step = 'any' }: NumberProps) {
  return (
    <Field label={label}>
      <input
        type="number"
        required
        {...{ min, max, step }}
        value={value.value}
        onChange={({ currentTarget }) => currentTarget.reportValidity() && (value.value = currentTarget.valueAsNumber)}
      />
    </Field>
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

export function Problem({ children }: { children: ComponentChildren }) {
  return children ? (
    <p class="problem" role="alert">
      {children}
    </p>
  ) : null;
}
