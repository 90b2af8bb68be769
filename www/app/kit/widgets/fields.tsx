/** Fields that are typed into. What a field shows is what is in use, or else it says why not and nothing acts. */

import { useSignal, type Signal } from '@preact/signals';
import type { TargetedEvent } from 'preact';
import { useId } from 'preact/hooks';
import { Field } from './Field';

interface CheckedProps {
  label: string;
  type: 'number' | 'date' | 'time' | 'datetime-local';
  min?: number | string;
  max?: number | string;
  step?: number | 'any';
  /** The value in use, as the input writes it. */
  read: () => string;
  /** Says what is wrong with some text, if anything is. It is empty if the browser could make nothing of it. */
  check: (text: string) => string | undefined;
  take: (text: string) => void;
}

interface Draft {
  text: string;
  problem?: string;
  /** The value from before the typing began. */
  before: string;
  /** The value that the typing left in use. If something else changes that, the draft is out of date. */
  after: string;
}

const bringIntoView = (message: Element | null) => message?.scrollIntoView({ block: 'nearest' });

/**
 * Takes sound text as it is typed, and never rewrites what is being typed. Unsound text stays, with a message, and
 * marks the input as invalid, which holds back its `Panel`. The value then goes back to what it was before the typing,
 * so that the 18 on the way to 180 does not linger.
 */
export function CheckedField({ label, read, check, take, ...attributes }: CheckedProps) {
  const id = useId();
  const typed = useSignal<Draft | null>(null);
  const value = read();
  // A problem may end with something else, as a time that the clocks skip does with its day.
  const draft = typed.value?.after === value && (!typed.value.problem || check(typed.value.text)) ? typed.value : null;

  function onInput({ currentTarget: { value: text } }: TargetedEvent<HTMLInputElement>) {
    const problem = check(text);
    const before = draft?.before ?? value;
    const wanted = problem ? before : text;
    if (wanted !== read()) take(wanted);
    typed.value = { text, problem, before, after: read() };
  }

  return (
    <>
      <Field label={label}>
        <input
          {...attributes}
          required
          value={draft?.text ?? value}
          aria-invalid={draft?.problem !== undefined}
          aria-describedby={draft?.problem && id}
          onInput={onInput}
          onBlur={() => typed.value?.problem ?? (typed.value = null)}
        />
      </Field>
      {draft?.problem && (
        <p id={id} class="problem field-problem" role="alert" ref={bringIntoView}>
          {draft.problem}
        </p>
      )}
    </>
  );
}

interface NumberProps {
  label: string;
  value: Signal<number>;
  min: number;
  max: number;
  /** 1 asks for a whole number. */
  step?: number | 'any';
}

export function NumberField({ label, value, min, max, step = 'any' }: NumberProps) {
  function check(text: string) {
    const number = text === '' ? NaN : Number(text);
    if (number >= min && number <= max && (step !== 1 || Number.isInteger(number))) return undefined;
    return `Enter a ${step === 1 ? 'whole ' : ''}number from ${min.toLocaleString('en')} to ${max.toLocaleString('en')}.`;
  }
  return (
    <CheckedField
      type="number"
      {...{ label, min, max, step, check }}
      read={() => String(value.value)}
      take={(text) => (value.value = Number(text))}
    />
  );
}
