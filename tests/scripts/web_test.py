"""TLS, HTTP, WebSocket and the key-value sample, against programs written by others.

Argument: the folder of the built programs.
"""

import asyncio
import contextlib
import os
import random
import ssl
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import websockets

BIN = Path(sys.argv.pop(1))
PEER = BIN / "web_peer"
NODE = ["node", Path(__file__).with_name("web_peer.js")]
CURL = ["curl", "--disable", "--silent", "--show-error", "--noproxy", "*"]
# Debian installs `ws` where only its own build of Node looks by default.
os.environ["NODE_PATH"] = os.environ.get("NODE_PATH", "") + ":/usr/share/nodejs"
# Later versions of websockets would go through a proxy.
os.environ["no_proxy"] = "*"


def output(*command, given=b"", status=0):
    done = subprocess.run(command, input=given, timeout=120, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False)
    if done.returncode != status:
        raise AssertionError(f"{command} ended with {done.returncode}: {done.stdout[-2000:]}")
    return done.stdout


@contextlib.contextmanager
def running(*command, must_exit_cleanly=True):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        try:
            yield program
        finally:
            program.terminate()
    if must_exit_cleanly and program.returncode != 0:
        raise AssertionError(f"{command} ended with {program.returncode}")


@contextlib.contextmanager
def sample(name):
    with running(BIN / name, "127.0.0.1:0") as program:
        yield program.stdout.readline().removeprefix("listening on ").strip()


async def exercise(socket):
    for message in ["", "héllo 🌍", random.Random(1).randbytes(300_000)]:
        await socket.send(message)
        assert await socket.recv() == message
    await socket.send(["in ", "three ", "pieces"])
    assert await socket.recv() == "in three pieces"
    await (await socket.ping(b"there?"))
    await socket.close(1000)
    assert socket.close_code == 1000


class Secure(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.identity = cls.folder / "identity.pem"
        output("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
               "-keyout", cls.identity, "-out", cls.identity)
        # As an editor on Windows would save it.
        saved = cls.folder / "saved.pem"
        saved.write_bytes(b"\xef\xbb\xbf" + cls.identity.read_bytes().replace(b"\n", b"\r\n"))
        cls.raw, cls.web = stack.enter_context(running(PEER, "serve", saved)).stdout.readline().split()

    def s_client(self, *flags, status=0):
        return output("openssl", "s_client", "-connect", self.raw, "-CAfile", self.identity,
                      "-verify_return_error", "-ign_eof", *flags, given=b"hi\n", status=status)

    def test_s_client_is_served_and_can_resume_on_1_2_and_1_3(self):
        session = self.folder / "session"
        for version in ["-tls1_2", "-tls1_3"]:
            transcript = self.s_client(version, "-sess_out", session)
            self.assertIn(b"heard hi\n", transcript)
            self.assertIn(b"closed\n", transcript)
            self.assertIn(b"Reused,", self.s_client(version, "-sess_in", session))

    def test_s_client_is_refused_old_versions_and_weak_ciphers(self):
        self.assertIn(b"alert protocol version",
                      self.s_client("-tls1_1", "-cipher", "ALL:@SECLEVEL=0", status=1))
        self.assertIn(b"alert handshake failure",
                      self.s_client("-tls1_2", "-cipher", "ECDHE-ECDSA-AES128-SHA", status=1))

    def test_our_client_talks_to_s_server(self):
        for version in ["-tls1_2", "-tls1_3"]:
            with running("openssl", "s_server", "-accept", "127.0.0.1:0", "-cert", self.identity,
                         "-rev", version, must_exit_cleanly=False) as server:
                address = next(line for line in server.stdout if "ACCEPT" in line).split()[1]
                self.assertEqual(output(PEER, "say", address, self.identity, "stressed"), b"desserts\n")

    def test_curl_posts_megabytes_with_a_length_and_in_chunks(self):
        body = random.Random(2).randbytes(3_000_000)
        for flags in [[], ["--header", "Transfer-Encoding: chunked"]]:
            echoed = output(*CURL, "--cacert", self.identity, "--data-binary", "@-", *flags,
                            f"https://{self.web}/", given=body)
            self.assertTrue(echoed == body)

    def test_node_connects_over_tls(self):
        self.assertEqual(output(*NODE, "client", f"wss://{self.web}", self.identity), b"passed\n")

    async def test_python_connects_over_tls(self):
        trust = ssl.create_default_context(cafile=self.identity)
        async with websockets.connect(f"wss://{self.web}", ssl=trust, open_timeout=60) as socket:
            await exercise(socket)

    async def test_our_client_connects_to_python_only_if_it_trusts_it(self):
        passed = asyncio.Event()

        async def handle(socket):
            await exercise(socket)
            passed.set()

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.identity)
        async with websockets.serve(handle, "127.0.0.1", 0, ssl=tls) as server:
            url = f"wss://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
            self.assertIn(b"not trusted", await asyncio.to_thread(output, PEER, "mirror", url, status=1))
            await asyncio.to_thread(output, PEER, "mirror", url, self.identity)
            await asyncio.wait_for(passed.wait(), 60)


class Plain(unittest.IsolatedAsyncioTestCase):
    async def test_ws_echo_serves_node_and_python(self):
        with sample("ws_echo") as url:
            self.assertEqual(output(*NODE, "client", url), b"passed\n")
            async with websockets.connect(url, open_timeout=60) as socket:
                await exercise(socket)

    def test_our_client_connects_to_node(self):
        with running(*NODE, "server", must_exit_cleanly=False) as server:
            output(PEER, "mirror", server.stdout.readline())
            self.assertEqual(server.stdout.readline(), "passed\n")

    def test_http_api_serves_curl_on_one_connection(self):
        with sample("http_api") as url:
            output(*CURL, "--request", "PUT", "--data", "milk", f"{url}/notes/to%20buy")
            self.assertEqual(
                output(*CURL, "--write-out", "|%{http_code} %{num_connects}|",
                       f"{url}/notes/to%20buy", f"{url}/notes/none", f"{url}/hello?name=a+b"),
                b"milk|200 1|no such note\n|404 0|hello, a b\n|200 0|")
            self.assertIn(b"Content-Length: 4\r\n", output(*CURL, "--head", f"{url}/notes/to%20buy"))
            self.assertEqual(output(*CURL, "--data-binary", "@-", url, given=bytes(2_000_000)),
                             b"the body exceeds 1000000 bytes\n")

    def test_key_value_serves_the_redis_tools(self):
        with sample("key_value") as url:
            where = ["-h", "127.0.0.1", "-p", url.rpartition(":")[2]]
            answers = output("redis-cli", *where, given=(
                b'SET a "x\\r\\ny"\nget a\nincr a\nincr n\nexists n\ndel n\nget n\nflushall\nping\n'))
            self.assertRegex(answers, rb"^OK\nx\r\ny\nERR not an.*\n+1\n1\n1\n\nERR try.*\n+PONG\n$")

            output("redis-benchmark", *where, "-t", "ping,set,get,incr", "-n", "1600", "-P", "16",
                   "-c", "4", "-q")
            self.assertEqual(output("redis-cli", *where, "get", "counter:__rand_int__"), b"1600\n")

            script = b"".join(b"SET key%d %d\r\n" % (number, number) for number in range(2000))
            self.assertIn(b"errors: 0, replies: 2000", output("redis-cli", *where, "--pipe", given=script))
            self.assertEqual(output("redis-cli", *where, "get", "key1999"), b"1999\n")


unittest.main()
