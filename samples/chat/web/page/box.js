// The message box, who its text is for, and the drafts that wait beside it.

import { audienceOf, privateDraft } from "./draft.js";
import { element } from "./log.js";

export class Box {
  #input = /** @type {HTMLTextAreaElement} */ (document.getElementById("text"));
  #audience = /** @type {HTMLElement} */ (document.getElementById("audience"));
  #unsent = /** @type {HTMLElement} */ (document.getElementById("unsent"));

  constructor() {
    this.#input.oninput = () => this.#showAudience();
    this.#showAudience(); // a browser may keep the text over a reload
  }

  /** @returns {string} */
  get text() {
    return this.#input.value;
  }

  /** @param {string} text */
  set text(text) {
    this.#input.value = text;
    this.#showAudience();
  }

  /**
   * Returns private lines that did not get through. They never join what the user has typed since,
   * which may be meant for someone else.
   * @param {string} to
   * @param {string[]} texts
   */
  giveBack(to, texts) {
    const draft = privateDraft(to, texts);
    if (this.text === privateDraft(to, [])) this.text = draft;
    else this.#setAside(draft);
  }

  /** @param {string} draft */
  #setAside(draft) {
    const edit = () => {
      const typed = this.text;
      if (typed.trim() && typed !== privateDraft(audienceOf(typed) ?? "", [])) this.#setAside(typed);
      this.text = draft;
      remove();
    };
    const remove = () => {
      item.remove();
      this.#input.focus();
    };
    const item = element("li", {}, "Not sent:", element("bdi", {}, draft),
      element("button", { onclick: edit }, "Edit"), element("button", { onclick: remove }, "Discard"));
    this.#unsent.append(item);
  }

  #showAudience() {
    const to = audienceOf(this.text);
    this.#audience.textContent = to ? `Only to ${to}` : "";
  }
}
