type Listener<Event> = (event: Event) => void;

/** Typed events. `Events` maps each name to what its listeners get. */
export class Emitter<Events> {
  #listeners: { [Name in keyof Events]?: Set<Listener<Events[Name]>> } = {};

  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): this {
    (this.#listeners[name] ??= new Set()).add(listener);
    return this;
  }

  off<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): this {
    this.#listeners[name]?.delete(listener);
    return this;
  }

  protected hasListener(name: keyof Events): boolean {
    return Boolean(this.#listeners[name]?.size);
  }

  /** Listeners run after the current task's own work, so one that throws or changes the layer cannot upset a frame. */
  protected emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    const listeners = this.#listeners[name];
    for (const listener of listeners ?? []) queueMicrotask(() => listeners?.has(listener) && listener(event));
  }
}
