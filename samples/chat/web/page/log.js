// The messages on screen. Users' text only ever becomes text nodes.

const maxRows = 3000;
const clock = new Intl.DateTimeFormat([], { hour: "2-digit", minute: "2-digit" });
const calendar = new Intl.DateTimeFormat([], { dateStyle: "full" });

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function withLinks(text) {
  return text.split(/(\bhttps?:\/\/[!#-;=?-~]*[\w/#=&-])/).map((part, i) =>
    i % 2 ? element("a", { href: part, target: "_blank", rel: "noopener noreferrer" }, part) : part);
}

export function row(kind, { seq, time = Date.now(), nick, label = nick, text }) {
  const date = new Date(time);
  const body = element("p", {}, element("bdi", {}, ...withLinks(text)));
  if (nick) {
    const name = element("b", {}, label);
    const hash = [...nick.toLowerCase()].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 997, 0);
    name.style.setProperty("--hue", (hash * 137) % 360);
    body.prepend(name);
  }
  const stamp = element("time", { dateTime: date.toISOString(), title: date.toLocaleString() }, clock.format(date));
  const node = element("div", { className: `row ${kind}` }, stamp, body);
  node.dataset.day = date.toDateString();
  if (seq) node.dataset.seq = seq;
  return node;
}

export class Log {
  #list = document.getElementById("log");
  #scroller = document.getElementById("scroller");
  #older = document.getElementById("older");
  #newer = document.getElementById("newer");
  #isAtEnd = true;

  // `wantOlder(seq)` asks for the messages before that one.
  constructor(wantOlder) {
    this.#older.onclick = () => {
      const first = this.#list.querySelector("[data-seq]");
      this.#older.disabled = wantOlder(first ? Number(first.dataset.seq) : undefined);
    };
    this.#newer.onclick = () => this.scrollToEnd();
    this.#scroller.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
      this.#isAtEnd = scrollHeight - scrollTop - clientHeight < 40;
      if (this.#isAtEnd) this.#newer.hidden = true;
      else if (scrollTop < 200 && !this.#older.hidden) this.#older.click();
    };
    new ResizeObserver(() => this.#isAtEnd && this.scrollToEnd()).observe(this.#scroller);
  }

  // Private messages are stored nowhere else, so they stay, in their place in time.
  replace(rows, hasOlder) {
    const timeOf = (node) => Date.parse(node.firstChild.dateTime);
    for (const kept of this.#list.querySelectorAll(".private")) {
      const later = rows.findIndex((node) => timeOf(node) > timeOf(kept));
      rows.splice(later < 0 ? rows.length : later, 0, kept);
    }
    this.#list.replaceChildren();
    this.#isAtEnd = true;
    this.setHasOlder(hasOlder);
    this.append(rows);
  }

  append(rows) {
    this.#list.append(...this.#withDays(rows, this.#list.lastChild?.dataset.day));
    if (!this.#isAtEnd) {
      if (rows.some((node) => !node.matches(".notice"))) this.#newer.hidden = false;
      return;
    }
    while (this.#list.childElementCount > maxRows) {
      this.#list.firstChild.remove();
      this.#older.hidden = false;
    }
    this.scrollToEnd();
  }

  prepend(rows, hasOlder) {
    const fromEnd = this.#scroller.scrollHeight - this.#scroller.scrollTop;
    const first = this.#list.firstChild;
    if (first?.matches(".day") && first.dataset.day === rows.at(-1)?.dataset.day) first.remove();
    this.#list.prepend(...this.#withDays(rows));
    this.setHasOlder(hasOlder);
    this.#scroller.scrollTop = this.#scroller.scrollHeight - fromEnd;
  }

  setHasOlder(hasOlder = !this.#older.hidden) {
    this.#older.hidden = !hasOlder;
    this.#older.disabled = false;
  }

  scrollToEnd() {
    this.#isAtEnd = this.#newer.hidden = true;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  #withDays(rows, day) {
    return rows.flatMap((node) => {
      if (node.dataset.day === day) return [node];
      day = node.dataset.day;
      const heading = element("div", { className: "day" }, calendar.format(new Date(day)));
      heading.dataset.day = day;
      return [heading, node];
    });
  }
}
