"""Starts troupe-chat as an operator would, and talks to it as its clients do."""

import base64
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path

PROGRAMS = Path(os.environ["CHAT_PROGRAMS"])
SOURCES = Path(__file__).resolve().parents[2] / "samples" / "chat"
PATIENCE = 60  # seconds; only a failing test ever waits this long


class LineClient:
    def __init__(self, connection):
        self.socket = connection
        self.input = connection.makefile("rb")
        self.greeting = self.line()

    def send(self, *lines):
        self.socket.sendall("".join(line + "\n" for line in lines).encode())

    def line(self):
        line = self.input.readline().decode()
        if not line.endswith("\n"):
            raise EOFError(f"the connection ended after {line!r}")
        return line[:-1]

    def until(self, start):
        """The lines up to and including the first that starts like this."""
        lines = [self.line()]
        while not lines[-1].startswith(start):
            lines.append(self.line())
        return lines

    def ask(self, line, start=("* you are", "* joined", "! ")):
        self.send(line)
        return self.until(start)[-1]

    def said(self, count=1):
        """The next lines that are not notices."""
        return [self.until(("[", "! "))[-1] for _ in range(count)]

    def rest(self):
        return self.input.read().decode().split("\n")[:-1]

    def close(self):
        self.input.close()
        self.socket.close()


class JsonClient:
    def __init__(self, connection, query, headers):
        self.socket = connection
        self.input = connection.makefile("rb")
        headers = {
            "Host": "%s:%d" % connection.getpeername(),
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
        } | headers
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection.sendall(f"GET /ws?{query} HTTP/1.1\r\n{head}\r\n".encode())
        self.status = int(self.input.readline().split()[1])
        while self.input.readline().strip():
            pass

    def send_text(self, text):
        data = text.encode()
        size = [0x80 | len(data)] if len(data) < 126 else [0xFE, *struct.pack(">H", len(data))]
        self.socket.sendall(bytes([0x81, *size, 0, 0, 0, 0]) + data)

    def send(self, kind, **fields):
        self.send_text(json.dumps({"type": kind} | fields))

    def event(self):
        head, size = self.input.read(2)
        if size >= 126:
            size = int.from_bytes(self.input.read(2 if size == 126 else 8), "big")
        data = self.input.read(size)
        return json.loads(data) if head == 0x81 else {"type": f"frame {head & 15}"}

    def next(self, kind):
        while (event := self.event())["type"] != kind:
            assert event["type"] != "error", event
        return event

    close = LineClient.close


class Server:
    def __init__(self, test, flags, tls=None, **options):
        self.test, self.tls = test, tls
        self.log = tempfile.TemporaryFile("a+", dir=test.folder)
        self.process = subprocess.Popen(
            [PROGRAMS / "troupe-chat", *map(str, flags)],
            stdout=subprocess.PIPE, stderr=self.log, text=True, **options)
        test.addCleanup(self.log.close)
        test.addCleanup(self.stop)
        self.banner = [self.process.stdout.readline() for _ in range(2)]
        found = [re.fullmatch(r"listening on \w+://127.0.0.1:(\d+)\n", line) for line in self.banner]
        test.assertTrue(all(found), self.logged())
        self.tcp, self.http = (int(match[1]) for match in found)
        self.url = self.banner[1].split()[-1]

    def logged(self):
        self.log.seek(0)
        return self.log.read()

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.test.assertIsNone(self.process.poll(), self.logged())
            self.test.assertLess(time.monotonic(), deadline, self.logged())
            time.sleep(0.02)

    def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
            try:
                self.process.communicate(timeout=PATIENCE)
            finally:
                self.process.kill()
            expected = -how if how == signal.SIGKILL else 0
            self.test.assertEqual(self.process.returncode, expected, self.logged())

    def dial(self, port):
        connection = socket.create_connection(("127.0.0.1", port), PATIENCE)
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_hostname="127.0.0.1")
        self.test.addCleanup(connection.close)
        return connection

    def client(self, nick=None, room=None):
        client = LineClient(self.dial(self.tcp))
        self.test.addCleanup(client.close)
        if nick:
            self.test.assertEqual(client.ask(f"/nick {nick}"), f"* you are {nick}")
        if room:
            self.test.assertEqual(client.ask(f"/join {room}"), f"* joined {room}")
        return client

    def websocket(self, query="", port=None, **headers):
        client = JsonClient(self.dial(port or self.http), query, headers)
        self.test.addCleanup(client.close)
        return client

    def pipe(self, script):
        """What a script reads that sends everything, and its end of input, at once."""
        client = self.client()
        client.socket.sendall(script if isinstance(script, bytes) else script.encode())
        client.socket.shutdown(socket.SHUT_WR)
        lines = client.rest()
        client.close()
        return lines

    def get(self, path, **headers):
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls))
        try:
            response = opener.open(urllib.request.Request(self.url + path, headers=headers))
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode(), response.headers


class ChatTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-chat-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.data = self.folder / "data"
        self.database = self.data / "history.sqlite3"
        self.flags = ["--tcp", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data", self.data,
                      "--shards", 2, "--rate", 0]

    def start(self, *flags, **options):
        return Server(self, [*self.flags, *flags], **options)

    def refusal(self, *flags, **options):
        """What the program says as it refuses to start."""
        result = subprocess.run([PROGRAMS / "troupe-chat", *map(str, [*self.flags, *flags])],
                                capture_output=True, text=True, timeout=PATIENCE, **options)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        return result.stderr

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def certificate(self, prefix=""):
        cert, key = self.folder / f"{prefix}cert.pem", self.folder / f"{prefix}key.pem"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=chat", "-addext", "subjectAltName=IP:127.0.0.1",
             "-out", cert, "-keyout", key], check=True, capture_output=True)
        return cert, key
