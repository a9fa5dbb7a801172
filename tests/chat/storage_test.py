"""The history on disk."""

import os
import resource
import signal
import sqlite3
import unittest
from contextlib import closing
from pathlib import Path

from rig import ChatTest


class Storage(ChatTest):
    def make_database(self, then=""):
        self.data.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.database)) as database:
            database.executescript(Path(__file__).with_name("history_v1.sql").read_text("utf-8") + then)

    def assert_refused_and_untouched(self, cause):
        before = self.database.read_bytes()
        message = self.refusal()
        self.assertIn(cause, message)
        self.assertIn(str(self.database), message)
        self.assertEqual(self.database.read_bytes(), before)

    def test_a_version_1_database_opens_and_goes_on(self):
        self.make_database()
        server = self.start()
        self.assertEqual(server.pipe("/history\n/join ops\n/history"), [
            "[lobby] ann: good morning", "[lobby] guest-7: grüß dich 👋", "* end of history",
            "* joined ops", "[ops] Bob: it's \"deployed\"", "* end of history"])
        web = server.websocket("room=ops")
        self.assertEqual(web.next("joined")["messages"][0]["time"], 1700000001000)
        web.send("say", text="'); DROP TABLE messages; --")
        self.assertEqual(web.next("messages")["messages"][0]["seq"], 4)

    def test_history_gives_20_by_default_and_1000_at_most(self):
        server = self.start()
        ann = server.client("ann")
        ann.send(*map(str, range(1100)))
        said = ann.said(1100)
        for count, expected in ("", said[-20:]), (0, []), (1000, said[100:]), (10**30, said[100:]):
            ann.send(f"/history {count}")
            self.assertEqual(ann.until("* end")[:-1], expected)

    def test_the_largest_history_fits_through_both_protocols(self):
        server = self.start()
        ann = server.client()
        for _ in range(10):
            ann.send(*['"' * 4096] * 100)
            ann.said(100)
        ann.send(*["/history 1000"] * 4, "/quit")
        self.assertEqual(len(ann.rest()), 4 * 1001 + 1)
        self.assertEqual(len(server.websocket("after=0").next("joined")["messages"]), 1000)

    def test_whatever_was_seen_survives_kill_9(self):
        for number in range(3):
            server = self.start()
            ann = server.client("ann", f"room{number}")
            ann.send(*map(str, range(1000)))
            seen = ann.said(1 + 300 * number)
            server.stop(signal.SIGKILL)
            server = self.start()
            self.assertEqual(server.pipe(f"/join room{number}\n/history 1000")[1:][:len(seen)], seen)
            server.stop()

    @unittest.skipUnless(hasattr(resource, "prlimit"), "needs Linux")
    def test_a_full_disk_gives_senders_an_error_and_the_service_recovers(self):
        # Python ignores SIGXFSZ, and so does the child. Writes past the limit then just fail.
        server = self.start(restore_signals=False)
        ann, bob = server.client("ann"), server.client("bob")
        ann.send("before")
        self.assertEqual(ann.said(), ["[lobby] ann: before"])
        _, unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
        ann.send("lost", "lost too")
        for error in ann.said(2):
            self.assertRegex(error, "^! .*could not be stored")
        self.assertEqual(server.get("/healthz")[0], 503)
        self.assertIn("chat_store_failures_total 2", server.get("/metrics")[1])

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        ann.send("after")
        kept = ["[lobby] ann: before", "[lobby] ann: after"]
        self.assertEqual(bob.said(2), kept)
        self.assertEqual(server.pipe("/history")[:-1], kept)
        self.assertEqual(server.logged().count("cannot store"), 1)

    @unittest.skipUnless(hasattr(resource, "prlimit"), "needs Linux")
    def test_health_follows_the_disk_though_nobody_speaks(self):
        server = self.start()
        server.pipe("/history")  # the first read makes a file, which later ones do not need
        _, unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
        status, text, _ = server.get("/healthz")
        self.assertEqual(status, 503)
        self.assertIn("cannot be stored", text)

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        server.wait(lambda: server.get("/healthz")[0] == 200)
        server.pipe("first")
        with closing(sqlite3.connect(self.database)) as database:
            self.assertEqual(database.execute("SELECT seq, text FROM messages").fetchall(), [(1, "first")])

    def test_a_newer_database_stops_the_start(self):
        self.make_database("PRAGMA user_version = 99; PRAGMA journal_mode = WAL")
        self.assert_refused_and_untouched("newer")

    def test_another_programs_database_stops_the_start(self):
        self.make_database("PRAGMA user_version = 0; PRAGMA application_id = 0")
        self.assert_refused_and_untouched("other program")

    def test_a_damaged_database_stops_the_start(self):
        self.make_database()
        whole = self.database.read_bytes()
        for damaged in b"not a database\n" * 99, whole[:-4096], whole[:4096] + b"\xff" * 4096 + whole[8192:]:
            self.database.write_bytes(damaged)
            self.assert_refused_and_untouched("damaged")

    def test_a_locked_database_stops_the_start(self):
        self.make_database()
        before = self.database.read_bytes()
        with closing(sqlite3.connect(self.database)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.assertIn("locked", self.refusal())
        self.assertEqual(self.database.read_bytes(), before)

    def test_a_second_server_is_kept_out_but_a_backup_is_not(self):
        self.start().pipe("hello")
        self.assertIn("another troupe-chat", self.refusal())
        with closing(sqlite3.connect(self.database)) as live, closing(sqlite3.connect(":memory:")) as copy:
            live.backup(copy)
            self.assertEqual(copy.execute("SELECT text FROM messages").fetchall(), [("hello",)])

    def test_an_unwritable_folder_stops_the_start(self):
        below_a_file = self.file("file", "") / "data"
        self.assertIn(str(below_a_file), self.refusal("--data", below_a_file))
        if os.geteuid() != 0:
            self.data.mkdir(mode=0o500)
            self.assertIn("writable", self.refusal())

    def test_a_retention_deletes_old_messages_only(self):
        self.make_database()
        server = self.start()
        server.pipe("/nick ann\nrecent")
        server.stop()
        server = self.start("--retention-days", 30)
        for _ in range(1000):
            if len(lines := server.pipe("/history")) < 4:
                break
        self.assertEqual(lines, ["[lobby] ann: recent", "* end of history"])
