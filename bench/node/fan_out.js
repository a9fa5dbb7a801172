// Node's `ws`, broadcasting as its documentation does, with sockets corked until the turn ends.
'use strict';

const { Server } = require('ws');

const sockets = new Map();
let corked = false;

function corkForThisTurn() {
  corked = true;
  for (const socket of sockets.values()) socket.cork();
  setImmediate(() => {
    corked = false;
    for (const socket of sockets.values()) socket.uncork();
  });
}

const server = new Server({ host: '127.0.0.1', port: 0, perMessageDeflate: false });
server.on('listening', () => console.log(`port ${server.address().port}`));
server.on('connection', (client, request) => {
  sockets.set(client, request.socket);
  client.on('close', () => sockets.delete(client));
  client.on('error', () => client.terminate());
  client.on('message', (data) => {
    if (!corked) corkForThisTurn();
    for (const subscriber of sockets.keys()) subscriber.send(data);
  });
});
