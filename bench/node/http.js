// Node's own HTTP server.
const server = require('http').createServer((request, response) => {
  const found = request.method === 'GET' && request.url === '/hello';
  response.statusCode = found ? 200 : 404;
  response.setHeader('Content-Type', 'text/plain; charset=utf-8');
  response.end(found ? 'hello, world\n' : '');
});
server.listen(0, '127.0.0.1', () => console.log(`port ${server.address().port}`));
