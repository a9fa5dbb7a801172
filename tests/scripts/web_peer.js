// Node's `ws` against an echo: `client URL [CA]` connects to one, and `server` waits for one.
'use strict';

const assert = require('assert');
const { randomBytes } = require('crypto');
const { on, once } = require('events');
const fs = require('fs');
const WebSocket = require('ws');

async function exercise(socket) {
  const echoes = on(socket, 'message');
  const expectEcho = async (content, isBinary) =>
    assert.deepStrictEqual((await echoes.next()).value, [Buffer.from(content), isBinary]);

  for (const size of [0, 125, 126, 65536, 1000000]) {
    const content = randomBytes(size);
    socket.send(content);
    await expectEcho(content, true);
  }
  socket.send('in ', { fin: false });
  socket.ping('between');
  assert.strictEqual(`${await once(socket, 'pong')}`, 'between');
  socket.send('pieces €');
  await expectEcho('in pieces €', false);
  socket.close(1001);
  assert.strictEqual((await once(socket, 'close'))[0], 1001);
  console.log('passed');
}

const [role, url, authority] = process.argv.slice(2);
if (role === 'client') {
  const socket = new WebSocket(url, { ca: authority && fs.readFileSync(authority) });
  socket.on('open', () => exercise(socket));
} else {
  const server = new WebSocket.Server({ host: '127.0.0.1', port: 0 });
  server.on('listening', () => console.log(`ws://127.0.0.1:${server.address().port}`));
  server.on('connection', (socket) => exercise(socket).then(() => server.close()));
}
