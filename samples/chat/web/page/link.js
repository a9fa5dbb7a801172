// The WebSocket, kept open for as long as the page is.

// The page asks for the rooms more often than this, so a longer silence means a dead connection.
const longestSilence = 40_000;

export class Link {
  #socket = null;
  #timer = 0;
  #failures = 0;

  // `query()` says where to resume. It is called for each attempt.
  constructor({ query, onEvent, onDown }) {
    Object.assign(this, { query, onEvent, onDown });
    addEventListener("online", () => this.#socket || this.open());
  }

  open() {
    const url = new URL(`ws?${new URLSearchParams(this.query())}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = ({ data }) => {
      this.#failures = 0;
      this.#expectLife();
      this.onEvent(JSON.parse(data));
    };
    this.#socket.onclose = () => this.#retry();
    this.#expectLife();
  }

  /** @returns {boolean} */
  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  // False if it could not be sent.
  send(command) {
    if (!this.isOpen) return false;
    this.#socket.send(JSON.stringify(command));
    return true;
  }

  #expectLife() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      // A hidden tab's timers are slowed, so its silence proves nothing.
      if (document.hidden) this.#expectLife();
      else this.#retry();
    }, longestSilence);
  }

  #retry() {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    clearTimeout(this.#timer);
    if (this.onDown() === "stay down") return;
    // The jitter spreads out the clients of a server that has just restarted.
    const pause = Math.min(250 * 2 ** this.#failures++, 8000) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.open(), pause);
  }
}
