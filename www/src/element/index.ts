/** `<shadecast-sun>`: today's sun and the year's at one place, window or balcony. Importing this defines it. */

import { asError } from '../core/errors.js';
import { ATTRIBUTES, sunOf, type Attributes } from './question.js';
import { cardOf, messageOf, STYLE } from './view.js';

/** A server that renders a page has no elements, and must still be able to import this. */
const Base = globalThis.HTMLElement ?? Object;

/** It fires `load`, whose `detail` is the year's answer of `ask`, or `error`, whose `detail` is the error. */
export class ShadecastSun extends Base {
  static readonly observedAttributes = ATTRIBUTES;
  readonly #content = document.createElement('div');
  #cancel?: AbortController;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    Object.assign(this.attachShadow({ mode: 'open' }), { adoptedStyleSheets: [sheet] }).append(this.#content);
  }

  connectedCallback(): void {
    this.attributeChangedCallback();
  }

  disconnectedCallback(): void {
    this.#cancel?.abort();
  }

  attributeChangedCallback(): void {
    this.#cancel?.abort();
    const { signal } = (this.#cancel = new AbortController());
    this.#content.replaceChildren(messageOf('status', 'Working out the sun…'));
    // A page may list many, of which few are ever seen.
    const watcher = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        watcher.disconnect();
        void this.#show(signal);
      },
      { rootMargin: '400px' },
    );
    watcher.observe(this);
    signal.onabort = () => watcher.disconnect();
  }

  async #show(signal: AbortSignal): Promise<void> {
    const given: Attributes = Object.fromEntries(
      ATTRIBUTES.map((name) => [name, this.getAttribute(name) || undefined]),
    );
    try {
      const { answer, day } = await sunOf(given, signal);
      if (signal.aborted) return;
      this.#content.replaceChildren(...cardOf(answer, day, given));
      this.dispatchEvent(new CustomEvent('load', { detail: answer }));
    } catch (error) {
      if (signal.aborted) return;
      this.#content.replaceChildren(messageOf('alert', `The sun is not known here: ${asError(error).message}`));
      this.dispatchEvent(new CustomEvent('error', { detail: error }));
    }
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'shadecast-sun': ShadecastSun;
  }
}

if (globalThis.customElements && !customElements.get('shadecast-sun'))
  customElements.define('shadecast-sun', ShadecastSun);
