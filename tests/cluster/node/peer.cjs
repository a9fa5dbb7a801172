// A node that is not Troupe, written from docs/cluster-wire.md. foreign_test.cpp starts it.
const assert = require("node:assert/strict");
const { connect } = require("@nats-io/transport-node");
const { encode, decode, decodeMulti } = require("@msgpack/msgpack");

async function main(url) {
  assert(url, "give the server's URL");
  const nats = await connect({ servers: url, reconnect: false });
  const notes = "troupe.main.actor.my=20notes";
  const request = async (subject, bytes) =>
    decode((await nats.request(subject, bytes, { timeout: 60_000 })).data);
  const ask = (subject, type, body) => request(subject, encode([1, type, body, 7]));

  nats.publish(notes, encode([1, "Note", { n: 1, added_later: [{}] }, 0]));
  nats.publish(notes, Buffer.concat([2, 3].map((n) => encode([1, "Note", { n }, 0]))));
  assert.deepEqual(await ask(notes, "Recall", {}), [1, "ok", [1, 2, 3], 7]);
  assert.deepEqual(await ask(notes, "Misbehave", { how: 0 }), [1, "refused", "not today", 7]);

  const sent = { large: -(2 ** 40), real: 2, text: "é", maybe: 4, map: { k: 1 }, length: 1500 };
  const [, , mirrored] = await ask("troupe.main.actor.mirror", "Everything", sent);
  assert.deepEqual(mirrored, { ...mirrored, ...sent, flag: false, tree: { branches: [] } });

  for (const [bytes, why] of [
    [Buffer.alloc(0), /not whole MessagePack/],
    [Buffer.from("hello"), /not an array/],
    [Buffer.alloc(100_000, 0x91), /32 deep/],
    [encode([1, "Note", { text: "x".repeat(2 ** 20 - 100) }, 7]), /over 1048320 bytes/],
    [encode([2, "Note", {}, 7]), /version 2/],
    [encode([1, "Unknown", {}, 7]), /type 'Unknown'/],
    [encode([1, "Note", { n: "four" }, 7]), /n: expected an integer/],
  ]) {
    const [, outcome, text] = await request(notes, bytes);
    assert.equal(outcome, "unreadable");
    assert.match(text, why);
  }
  assert.deepEqual(await ask(notes, "Recall", {}), [1, "ok", [1, 2, 3], 7]);

  const script = nats.subscribe("troupe.main.actor.script", { queue: "troupe" });
  await nats.flush();
  console.log("serving");
  for await (const message of script) {
    for (const [, type, body, id] of decodeMulti(message.data)) {
      const reply = type === "Everything" ? ["ok", body] : ["refused", `no ${type} here`];
      if (id !== 0) message.respond(encode([1, ...reply, id]));
    }
  }
}

main(process.argv[2]).catch((error) => {
  console.error(error);
  process.exit(1);
});
