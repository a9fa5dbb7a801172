// What the text in the message box means. All of it has one audience: the room, or one person.

/** @typedef {{type: "line" | "say", text: string} | {type: "msg", to: string, text: string}} Command */

const maxLineBytes = 4096;
const lineBreak = /[\n\v\f\r\u0085\u2028\u2029]/;
const privateStart = /^\/msg(?:\s+|$)(\S*)\s*/i;
// A misspelt command counts, but a path such as /usr/bin and a comment in pasted code do not.
const commandStart = /^\/\s*(msg|password|\p{L}[^\s/]*(\s|$))/iu;

/** @type {(text: string | null | undefined) => boolean} */
export const isName = (text) => /^[\w-]{1,32}$/.test(text ?? "");

/** From the first character that can be seen. @type {(text: string) => string} */
const visible = (text) => text.replace(/^[\s\p{Default_Ignorable_Code_Point}]+/u, "");

/** @type {(line: string) => string} */
function unescaped(line) {
  const start = visible(line);
  return /^\/\/\S/.test(start) && commandStart.test(start.slice(1)) ? line.replace("/", "") : line;
}

/** @type {(line: string) => string | undefined} */
function faultIn(line) {
  if (new Blob([line]).size > maxLineBytes) return `A line can have at most ${maxLineBytes} bytes`;
  if (/(?!\t)[\p{Cc}\p{Cs}]/u.test(line)) return "The text holds a control character";
}

/**
 * What to send for a draft, or why none of it may be sent.
 * @param {string} draft
 * @returns {{commands: Command[]} | {fault: string}}
 */
export function readDraft(draft) {
  const lines = draft.split(lineBreak).filter(visible);
  const fault = lines.map(faultIn).find(Boolean);
  if (fault) return { fault };

  const first = visible(lines[0] ?? "");
  const [address, to] = first.match(privateStart) ?? [];
  if (!address && lines.length === 1) {
    return { commands: [{ type: "line", text: /^\/(?!\/)/.test(first) ? first : lines[0] }] };
  }
  const rest = lines.slice(address ? 1 : 0);
  if (rest.some((line) => commandStart.test(visible(line)))) {
    return { fault: "Nothing was sent, as a line looks like a command. Send it alone, or start it with // to say it" };
  }
  if (!address) return { commands: rest.map((line) => ({ type: "say", text: unescaped(line) })) };

  const texts = [first.slice(address.length), ...rest.map(unescaped)].filter(visible);
  if (!isName(to) || texts.length === 0) return { fault: "/msg takes a nick and some text" };
  return { commands: texts.map((text) => ({ type: "msg", to, text })) };
}

/**
 * The same draft, as a private message to `nick`.
 * @param {string} draft
 * @param {string} nick
 * @returns {string}
 */
export function addressedTo(draft, nick) {
  const start = visible(draft);
  // On a line of its own, a command is refused rather than sent to that person.
  const gap = !privateStart.test(start) && commandStart.test(start) ? "\n" : " ";
  return `/msg ${nick}${gap}${start.replace(privateStart, "")}`;
}
