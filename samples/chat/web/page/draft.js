// What the text in the message box means. All of it has one audience: the room, or one person.

/** @typedef {{type: "line" | "say", text: string} | {type: "msg", to: string, text: string}} Command */

const maxLineBytes = 4096;
const lineBreak = /[\n\v\f\r\u0085\u2028\u2029]/;
const privateStart = /^[/\uff0f]msg(?:\s+|$)(\S*)\s*/i;
// As in the line protocol, a full-width slash counts only before a letter.
const commandStart = /^(\/(?!\/)|\uff0f\p{Default_Ignorable_Code_Point}*[a-z\uff41-\uff5a])/iu;
const commandNames = ["nick", "join", "msg", "history", "password", "who", "rooms", "help", "quit"];

/** @type {(text: string | null | undefined) => boolean} */
export const isName = (text) => /^[\w-]{1,32}$/.test(text ?? "");

/** From the first character that can be seen. @type {(text: string) => string} */
const visible = (text) => text.replace(/^[\s\p{Default_Ignorable_Code_Point}]+/u, "");

/** Whether that many letters added, dropped, changed or swapped turn `a` into `b`.
 * @type {(a: string, b: string, slips: number) => boolean} */
function isNear(a, b, slips) {
  if (a === b) return true;
  if (a[0] === b[0]) return isNear(a.slice(1), b.slice(1), slips);
  const steps = [[1, 0], [0, 1], [1, 1], ...(a[0] === b[1] && a[1] === b[0] ? [[2, 2]] : [])];
  return slips > 0 && steps.some(([i, j]) => isNear(a.slice(i), b.slice(j), slips - 1));
}

/** The word after a line's opening slash, as a reader sees it. A path has none.
 * @type {(line: string) => string} */
function wordAfterSlash(line) {
  const seen = line.replace(/\p{Default_Ignorable_Code_Point}/gu, "").normalize("NFKC").toLowerCase();
  return seen.match(/^\s*\/\s*([^\s/]+)(\s|$)/)?.[1] ?? "";
}

/** Misspellings count for the two commands that carry secrets. @type {(line: string) => boolean} */
function namesCommand(line) {
  const word = wordAfterSlash(line);
  if (word === "img") return false; // a common folder, and an unlikely slip
  return commandNames.includes(word) || isNear(word, "msg", 1) || isNear(word, "password", 2);
}

/** `/msgbob hi` counts too, though `//msgCount = 0` is no escape. @type {(line: string) => boolean} */
const looksLikeCommand = (line) => namesCommand(line) || /^(msg|password)/.test(wordAfterSlash(line));

/** @type {(line: string) => string} */
function unescaped(line) {
  const start = visible(line);
  return /^\/[/\uff0f]\S/.test(start) && namesCommand(start.slice(1)) ? line.replace("/", "") : line;
}

/** @type {(text: string) => string} */
const escaped = (text) => (namesCommand(text) ? text.replace(/[/\uff0f]/, "/$&") : text);

/** @type {(line: string) => string | undefined} */
function faultIn(line) {
  if (new Blob([line]).size > maxLineBytes) return `A line can have at most ${maxLineBytes} bytes`;
  if (/(?!\t)[\p{Cc}\p{Cs}]/u.test(line)) return "The text holds a control character";
}

/** @type {(line: string) => {commands: Command[]} | {fault: string}} */
function readSingleLine(line) {
  const start = visible(line);
  if (!commandStart.test(start)) return { commands: [{ type: "line", text: line }] };
  // Refused here, a mistake never leaves the box.
  const [name] = start.slice(1).split(/[ \t\u00a0]/);
  if (commandNames.includes(name.toLowerCase())) return { commands: [{ type: "line", text: `/${start.slice(1)}` }] };
  return { fault: "Unknown command. Try /help, or start the line with // to say it" };
}

/**
 * What to send for a draft, and to whom if it is private; or why none of it may be sent.
 * @param {string} draft
 * @returns {{commands: Command[], to?: string} | {fault: string}}
 */
export function readDraft(draft) {
  const lines = draft.split(lineBreak).filter(visible);
  const fault = lines.map(faultIn).find(Boolean);
  if (fault) return { fault };

  const first = visible(lines[0] ?? "");
  const [address, to] = first.match(privateStart) ?? [];
  if (!address && lines.length === 1) return readSingleLine(lines[0]);

  // The address stays in the box, so a command may well be typed straight after it.
  const texts = address ? [first.slice(address.length), ...lines.slice(1)].filter(visible) : lines;
  if (texts.some(looksLikeCommand)) {
    return { fault: "Nothing was sent, as a line looks like a command. Send it alone, or start it with // to say it" };
  }
  if (!address) return { commands: texts.map((text) => ({ type: "say", text: unescaped(text) })) };
  if (!isName(to) || texts.length === 0) return { fault: "/msg takes a nick and some text" };
  return { to, commands: texts.map((text) => ({ type: "msg", to, text: unescaped(text) })) };
}

/** The person that a draft is for, unless it is for the room. @type {(draft: string) => string | undefined} */
export function audienceOf(draft) {
  const to = visible(draft).split(lineBreak, 1)[0].match(privateStart)?.[1];
  return isName(to) ? to : undefined;
}

/** Indentation survives only on a line of its own. @type {(nick: string, text: string) => string} */
const withAddress = (nick, text) => `/msg ${nick} ${/^[^\S\n]+\S/.test(text) ? "\n" : ""}${text}`;

/** The draft that sends these texts to `nick`. @type {(nick: string, texts: string[]) => string} */
export const privateDraft = (nick, texts) => withAddress(nick, texts.map(escaped).join("\n"));

/**
 * The same draft, as a private message to `nick`.
 * @param {string} draft
 * @param {string} nick
 * @returns {string}
 */
export function addressedTo(draft, nick) {
  const start = visible(draft);
  const [address, to] = start.split(lineBreak, 1)[0].match(privateStart) ?? [];
  if (!address) return withAddress(nick, start && draft);
  // What cannot be a nick is part of the text.
  return withAddress(nick, isName(to) ? start.slice(address.length) : start.replace(/^.msg[^\S\n]*/i, ""));
}
