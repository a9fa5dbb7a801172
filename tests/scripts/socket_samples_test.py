"""The echo and proxy samples, against Python's sockets. Arguments: the two programs."""

import contextlib
import random
import socket
import struct
import subprocess
import sys
import threading
import unittest

ECHO, PROXY = sys.argv[1:3]
socket.setdefaulttimeout(60)


def read_all(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def send_and_finish(connection, content):
    connection.sendall(content)
    connection.shutdown(socket.SHUT_WR)


class SocketSamples(unittest.TestCase):
    @contextlib.contextmanager
    def client_of(self, *command):
        """Starts a sample and connects to it. Afterwards, SIGTERM must end it cleanly."""
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
            try:
                port = int(program.stdout.readline().rpartition(":")[2])
                with socket.create_connection(("127.0.0.1", port)) as client:
                    yield client
            finally:
                program.terminate()
        self.assertEqual(program.returncode, 0)

    @contextlib.contextmanager
    def proxied_ends(self):
        with socket.create_server(("127.0.0.1", 0)) as target:
            with self.client_of(PROXY, f"127.0.0.1:{target.getsockname()[1]}") as client:
                with target.accept()[0] as server:
                    yield client, server

    def test_echo_answers_every_line_of_a_script(self):
        with self.client_of(ECHO) as client:
            send_and_finish(client, b"one\r\ntwo\nlast")
            self.assertEqual(read_all(client), b"one\ntwo\nlast\n")

    def test_a_bad_address_is_explained(self):
        result = subprocess.run([ECHO, "localhost"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("HOST:PORT", result.stderr)

    def test_proxy_carries_each_direction_on_after_the_other_has_ended(self):
        content = random.Random(1).randbytes(10_000_000)
        with self.proxied_ends() as (client, server):
            for sender, receiver in (client, server), (server, client):
                sending = threading.Thread(target=send_and_finish, args=(sender, content))
                sending.start()
                self.assertTrue(read_all(receiver) == content)
                sending.join()

    def test_proxy_pushes_back_when_the_target_does_not_read(self):
        with self.proxied_ends() as (client, _):
            client.settimeout(0.1)
            with self.assertRaises(socket.timeout):
                for _ in range(2000):
                    client.sendall(bytes(100_000))

    def test_proxy_passes_a_reset_on(self):
        with self.proxied_ends() as (client, server):
            client.sendall(b"x")
            server.recv(1)
            server.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            server.close()
            with self.assertRaises(ConnectionResetError):
                read_all(client)


unittest.main(argv=sys.argv[:1])
