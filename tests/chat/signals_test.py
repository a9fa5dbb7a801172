"""Reloading on SIGHUP, and output that nobody reads."""

import os
import signal
import socket
import ssl
import subprocess
import threading
import time

from rig import PATIENCE, PROGRAMS, ChatTest, LineClient


class Reloading(ChatTest):
    def setUp(self):
        super().setUp()
        self.cert, self.key = self.certificate()
        self.password = self.file("password", "old")
        self.configure(password_file=self.password, tls_cert=self.cert, tls_key=self.key)
        self.server = self.start("--config", self.config, tls=ssl.create_default_context(cafile=self.cert))
        self.veteran = self.signed_in("old")

    def configure(self, **settings):
        self.config = self.file("chat.conf", "".join(f"{name} = {value}\n" for name, value in settings.items()))

    def signed_in(self, password):
        client = self.server.client()
        self.assertRegex(client.ask(f"/password {password}", ("* welcome", "! ")), "welcome")
        return client

    def reload(self):
        """What the server logs about it."""
        before = len(self.server.logged())
        self.server.process.send_signal(signal.SIGHUP)
        self.server.wait(lambda: "reload" in self.server.logged()[before:])
        return self.server.logged()[before:]

    def assert_in_use(self, password, cert):
        self.server.tls = ssl.create_default_context(cafile=cert)
        self.assertEqual(self.server.get("/metrics", Authorization=f"Bearer {password}")[0], 200)
        self.signed_in(password).send("hello")
        self.assertRegex(self.veteran.said()[0], "hello$")

    def test_new_contents_of_the_files_apply_and_nobody_is_dropped(self):
        self.certificate()
        self.password.write_text("sesame")
        self.assertIn("reloaded", self.reload())
        self.assert_in_use("sesame", self.cert)
        self.assertEqual(self.server.client().ask("/password old"), "! wrong password")
        self.assertNotIn("sesame", self.server.logged())

    def test_the_config_file_can_name_other_files(self):
        cert, key = self.certificate("new-")
        self.configure(password_file=self.file("new-password", "new"), tls_cert=cert, tls_key=key)
        self.assertIn("reloaded", self.reload())
        self.assert_in_use("new", cert)

    def test_a_failed_reload_says_why_and_changes_nothing(self):
        cert, key = self.certificate("new-")
        good = {"password_file": self.file("new-password", "new"), "tls_cert": cert, "tls_key": key}
        os.mkfifo(pipe := self.folder / "pipe")
        for settings, cause in [
            *((good | {name: pipe}, "pipe is not a regular file") for name in good),
            (good | {"tls_key": self.key}, "mismatch"),
            (good | {"password_file": self.file("empty", "")}, "one line"),
            (good | {"password_file": self.folder / "missing"}, "missing: No such file"),
            (good | {"colour": "red"}, "line 4"),
            ({"tls_cert": cert, "tls_key": key}, "password on or off"),
            ({"password_file": good["password_file"]}, "TLS on or off"),
        ]:
            with self.subTest(cause):
                self.configure(**settings)
                self.assertRegex(self.reload(), f"failed.*{cause}")
                self.assert_in_use("old", self.cert)


class Pipes(ChatTest):
    def test_a_pipe_serves_for_the_start_and_a_reload_refuses_it(self):
        password = self.file("password", "sesame")
        for flag, content in ("--password-file", "sesame"), ("--config", f"password-file = {password}"):
            with self.subTest(flag):
                os.mkfifo(pipe := self.folder / f"pipe{flag}")
                threading.Thread(target=pipe.write_text, args=[content], daemon=True).start()
                server = self.start(flag, pipe)
                server.process.send_signal(signal.SIGHUP)
                server.wait(lambda: "reload" in server.logged())
                self.assertRegex(server.logged(), f"failed.*{pipe.name} is not a regular file")
                self.assertRegex(server.client().ask("/password sesame", ("* welcome", "! ")), "welcome")
                server.stop()


class UnreadOutput(ChatTest):
    def run_unread(self, *flags):
        reader, writer = os.pipe()
        os.close(reader)
        process = subprocess.Popen([PROGRAMS / "troupe-chat", *map(str, [*self.flags, *flags])],
                                   stdout=writer, stderr=writer)
        os.close(writer)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_the_service_outlives_the_reader_of_its_output_and_its_log(self):
        path = str(self.folder / "socket")
        process = self.run_unread("--tcp", f"unix:{path}", "--password-file", self.file("password", "sesame"))
        deadline = time.monotonic() + PATIENCE
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            while connection.connect_ex(path) != 0:
                self.assertIsNone(process.poll())
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.02)
            client = LineClient(connection)
            self.assertEqual(client.ask("/password one that is logged"), "! wrong password")
            client.close()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_refusal_that_nobody_reads_still_has_its_status(self):
        self.assertEqual(self.run_unread("--rate", "many").wait(PATIENCE), 1)
