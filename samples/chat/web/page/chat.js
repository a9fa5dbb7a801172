// What the page does with each event from the server, and with each action of its user.

import { Box } from "./box.js";
import { addressedTo, isName, privateDraft, readDraft } from "./draft.js";
import { Link } from "./link.js";
import { Log, element, row } from "./log.js";
import { Unanswered } from "./unanswered.js";

const $ = (id) => document.getElementById(id);
const pageSize = 50;

// Storage can be turned off, and then the page merely forgets.
function stored(storage, key, value) {
  try {
    if (value !== undefined) window[storage].setItem(key, value);
    return window[storage].getItem(key);
  } catch {
    return value;
  }
}

function roomInAddress() {
  const name = location.hash.slice(1).toLowerCase();
  return isName(name) && name !== "private" ? name : "lobby";
}

let room = roomInAddress();
let latest = null; // the last message of `room` that is on screen
let nick = "";
let wantedNick = stored("localStorage", "nick");
let password = stored("sessionStorage", "password");
let isIn = false;
let isResuming = false;
let hasQuit = false;
let unread = 0;
let typedQueries = 0; // /who and /rooms that the user typed, whose answers go in the log
const box = new Box();
const unanswered = new Unanswered((to, texts) => box.giveBack(to, texts));
const visited = new Set(stored("localStorage", "rooms")?.split(" ").filter(isName));

const link = new Link({
  query: () => ({ room, ...(isName(wantedNick) && { nick: wantedNick }), ...(latest !== null && { after: latest }) }),
  onEvent: (event) => events[event.type]?.(event),
  onDown() {
    isIn = false;
    unanswered.failAll();
    $("status").textContent = hasQuit ? "Left; reload to come back" : "Reconnecting…";
    return hasQuit && "stay down";
  },
});
const send = (command) => isIn && link.send(command);
const log = new Log((before) => send({ type: "history", before, count: pageSize }));
const note = (text, kind = "notice") => log.append([row(kind, { text })]);

function messageRows(messages) {
  const mention = new RegExp(`(^|[^\\w-])${nick}($|[^\\w-])`, "i");
  return messages.map((message) => row(mention.test(message.text) ? "message mention" : "message", message));
}

function countUnread(count) {
  unread = document.hidden ? unread + count : 0;
  document.title = `${unread ? `(${unread}) ` : ""}${room} · Troupe chat`;
}

// Buttons that are still wanted stay in place, so that one with the keyboard's focus keeps it.
function fillList(list, entries, onClick) {
  const names = new Set(entries.map(([name]) => name));
  for (const item of [...list.children]) if (!names.has(item.dataset.name)) item.remove();
  entries.forEach(([name, detail, isCurrent], i) => {
    if (list.children[i]?.dataset.name !== name) {
      const button = element("button", { onclick: () => onClick(name) }, name, element("span"));
      list.insertBefore(element("li", {}, button), list.children[i] ?? null).dataset.name = name;
    }
    const button = list.children[i].firstChild;
    button.lastChild.textContent = detail || "";
    button.ariaCurrent = isCurrent ? "true" : null;
  });
}

function showMenu(isOpen) {
  document.body.classList.toggle("menu-open", isOpen);
  $("menu").ariaExpanded = isOpen;
  if (!isOpen) $("text").focus();
}

function join(name) {
  send({ type: "join", room: name, count: pageSize });
  showMenu(false);
}

let refreshTimer = 0;
function refreshIn(delay) {
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(() => {
    send({ type: "who" });
    send({ type: "rooms" });
    // The connection that we lost may have been holding our nick.
    if (isName(wantedNick) && nick !== wantedNick) send({ type: "nick", nick: wantedNick });
    refreshIn(15_000);
  }, delay);
}

function presence(text) {
  note(text);
  refreshIn(200);
}

function setNick(name) {
  nick = name;
  $("nick").value = nick === wantedNick ? nick : "";
}

let hasSaidNickIsTaken = false;
const events = {
  password() {
    $("status").textContent = "";
    if (password) link.send({ type: "password", password });
    else if (!$("door").open) $("door").showModal();
  },
  welcome(event) {
    isIn = true;
    isResuming = latest !== null;
    typedQueries = 0;
    setNick(event.nick);
    if (password) stored("sessionStorage", "password", password);
    $("door").close();
    $("status").textContent = "";
  },
  nick(event) {
    if (!/^guest-\d+$/.test(event.nick)) wantedNick = stored("localStorage", "nick", event.nick);
    hasSaidNickIsTaken = false;
    setNick(event.nick);
    presence(`You are ${nick}`);
  },
  joined(event) {
    // After too long away, the log starts afresh and scrolling back brings the rest.
    if (isResuming && event.room === room && event.latest >= latest && !event.more) {
      log.append(messageRows(event.messages));
      log.setHasOlder();
    } else {
      log.replace(messageRows(event.messages), event.more || (isResuming && event.latest > 0));
    }
    ({ room, latest } = event);
    countUnread(isResuming ? event.messages.length : 0);
    isResuming = false;
    visited.delete(room);
    stored("localStorage", "rooms", [...visited.add(room)].slice(-20).join(" "));
    $("room").textContent = `# ${room}`;
    history.replaceState(null, "", `#${room}`);
    refreshIn(0);
  },
  messages({ messages }) {
    latest = messages.at(-1).seq;
    log.append(messageRows(messages));
    countUnread(messages.length);
  },
  history(event) {
    if (event.room === room) log.prepend(messageRows(event.messages), event.more);
  },
  private({ from, text }) {
    log.append([row("private", { nick: from, label: `${from} → you`, text })]);
    countUnread(1);
  },
  sent({ to, text }) {
    unanswered.answer("delivered");
    log.append([row("private", { nick, label: `you → ${to}`, text })]);
  },
  arrived: (event) => presence(`${event.nick} arrived`),
  left: (event) => presence(`${event.nick} left`),
  renamed: (event) => presence(`${event.from} is now ${event.nick}`),
  who({ nicks }) {
    if (typedQueries > 0 && typedQueries--) note(`Here: ${nicks.join(", ")}`);
    $("here").textContent = `Here · ${nicks.length}`;
    fillList($("people"), nicks.slice(0, 500).map((name) => [name, name === nick && "you"]), (name) => {
      box.text = addressedTo(box.text, name);
      showMenu(false);
    });
  },
  rooms({ rooms }) {
    if (typedQueries > 0 && typedQueries--) note(`Rooms: ${rooms.map((each) => each.room).join(", ")}`);
    const sizes = new Map(rooms.map((each) => [each.room, each.clients]));
    const names = [...new Set(["lobby", ...visited, ...[...sizes.keys()].slice(0, 500)])].sort();
    fillList($("rooms"), names.map((name) => [name, sizes.get(name), name === room]), join);
  },
  notice: ({ text }) => note(text),
  error({ text, command }) {
    if (command === "password") {
      password = null;
      $("refusal").textContent = text;
      return events.password();
    }
    if (command === "msg") {
      const isRepeat = unanswered.hasFailed;
      unanswered.answer("failed");
      if (isRepeat) return;
    }
    if (command === "history") log.setHasOlder();
    if (command === "nick" && nick !== wantedNick && text.includes(` ${wantedNick} `)) {
      if (hasSaidNickIsTaken) return;
      hasSaidNickIsTaken = true;
    }
    if (isIn) note(text, "error");
  },
};

function sendLine(text) {
  const command = text.trim().toLowerCase().split(/\s/)[0];
  if (command === "/history") return $("older").click();
  if (command === "/who" || command === "/rooms") ++typedQueries;
  hasQuit ||= command === "/quit";
  send({ type: "line", text, count: pageSize });
}

function onSubmit(id, action) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

onSubmit("say", () => {
  if (!isIn || !link.isOpen) return; // the text stays, to be sent once we are back
  const { commands, to, fault } = readDraft(box.text);
  if (fault) return note(fault, "error");
  if (to) unanswered.add(to, commands.map(({ text }) => text));
  for (const command of commands) {
    if (command.type === "line") sendLine(command.text);
    else send(command);
  }
  box.text = to ? privateDraft(to, []) : ""; // so that a follow-up is private too
  log.scrollToEnd();
});
onSubmit("rename", () => {
  send({ type: "nick", nick: $("nick").value });
  showMenu(false);
});
onSubmit("join", () => {
  join($("new-room").value.trim().replace(/^#/, ""));
  $("new-room").value = "";
});
onSubmit("knock", () => {
  password = $("password").value;
  $("password").value = $("refusal").textContent = "";
  link.send({ type: "password", password });
});
$("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("say").requestSubmit();
};
$("door").onclose = () => isIn || $("door").showModal();
$("menu").onclick = () => showMenu(!document.body.classList.contains("menu-open"));
$("side").onkeydown = (event) => {
  if (event.key === "Escape") showMenu(false);
};
addEventListener("hashchange", () => join(roomInAddress()));
document.addEventListener("visibilitychange", () => {
  countUnread(0);
  if (!document.hidden) refreshIn(0);
});
link.open();
