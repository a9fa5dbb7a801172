// Private drafts that the server has yet to answer in full. It answers each line, in order.

/** @typedef {{to: string, waiting: string[], failed: string[]}} Sending */

export class Unanswered {
  /** @type {Sending[]} */
  #drafts = [];
  #giveBack;

  /** @param {(to: string, texts: string[]) => void} giveBack gets a draft's undelivered lines, once */
  constructor(giveBack) {
    this.#giveBack = giveBack;
  }

  /** @type {(to: string, texts: string[]) => void} */
  add(to, texts) {
    this.#drafts.push({ to, waiting: texts, failed: [] });
  }

  /** Whether the draft that is being answered has had an error already. @returns {boolean} */
  get hasFailed() {
    return this.#drafts[0]?.failed.length > 0;
  }

  /** Takes the answer to the oldest line. @param {"delivered" | "failed"} outcome */
  answer(outcome) {
    const [draft] = this.#drafts;
    if (!draft) return;
    const line = draft.waiting.splice(0, 1);
    if (outcome === "failed") draft.failed.push(...line);
    if (draft.waiting.length > 0) return;
    this.#drafts.shift();
    if (draft.failed.length > 0) this.#giveBack(draft.to, draft.failed);
  }

  /** For when no more answers can come. */
  failAll() {
    while (this.#drafts.length > 0) this.answer("failed");
  }
}
