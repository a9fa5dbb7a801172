"""Several nodes as one service, and what clients see when a node or NATS fails."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import threading
import time

from rig import PATIENCE, PROGRAMS, SOURCES, ChatTest, LineClient


def reserve_port(test):
    """It stays reserved while its server is stopped, so a client can reach nobody else's."""
    reservation = socket.socket()
    test.addCleanup(reservation.close)
    reservation.bind(("127.0.0.1", 0))
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return reservation.getsockname()[1]


class Nats:
    """A server of the test's own."""

    def __init__(self, test, *flags):
        port = reserve_port(test)
        self.port = port
        self.url = f"nats://127.0.0.1:{port}"
        self.flags = ["-js", "-a", "127.0.0.1", "-p", str(port), "-n", f"at{port}",
                      "-sd", test.folder / str(port), *flags]
        self.start()
        test.addCleanup(self.kill)

    def start(self):
        program = shutil.which("nats-server") or "/usr/sbin/nats-server"
        self.process = subprocess.Popen([program, *self.flags], stderr=subprocess.PIPE, text=True)
        assert any("Server is ready" in line for line in self.process.stderr)

    def ask_jetstream(self, subject, request=""):
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as peer, peer.makefile() as lines:
            peer.sendall(f"CONNECT {{}}\r\nSUB answer 1\r\n"
                         f"PUB $JS.API.{subject} answer {len(request)}\r\n{request}\r\n".encode())
            answer = json.loads(next(line for line in lines if line.startswith("{")))
        assert "error" not in answer, answer
        return answer

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()


class Talker(threading.Thread):
    """Keeps a few numbered lines under way until told to stop, or until its node goes."""

    def __init__(self, node, nick):
        super().__init__(daemon=True)
        self.nick, self.client = nick, node.client(nick, "busy")
        self.seen, self.errors, self.sent, self.confirmed = [], [], 0, 0
        self.is_wanted = True
        self.start()

    def run(self):
        try:
            while self.is_wanted or self.confirmed + len(self.errors) < self.sent:
                while self.is_wanted and self.sent < self.confirmed + len(self.errors) + 5:
                    self.client.send(str(self.sent))
                    self.sent += 1
                line = self.client.said()[0]
                (self.errors if line.startswith("! ") else self.seen).append(line)
                self.confirmed += line.startswith(f"[busy] {self.nick}: ")
        except (EOFError, OSError):
            pass

    def go_on(self, count=50):
        target, deadline = self.confirmed + count, time.monotonic() + PATIENCE
        while self.confirmed < target:
            assert self.is_alive() and time.monotonic() < deadline, self.errors
            time.sleep(0.002)

    def finish(self):
        self.is_wanted = False
        self.join(PATIENCE)
        assert not self.is_alive()


def as_line(message):
    return f"[busy] {message['nick']}: {message['text']}"


class ClusterTest(ChatTest):
    def setUp(self):
        super().setUp()
        self.nats = Nats(self)

    def node(self, lease=60):
        return self.start("--nats", self.nats.url, "--nats-lease", lease)

    def history(self, node):
        web = node.websocket("room=busy")
        page, messages = web.next("joined"), []
        while True:
            messages = page["messages"] + messages
            if not page["more"]:
                return messages
            web.send("history", before=messages[0]["seq"], count=1000)
            page = web.next("history")

    def check_against_history(self, node, *talkers):
        """What each saw is an unbroken run of the one history, which has each line once."""
        history = list(map(as_line, self.history(node)))
        for talker in talkers:
            self.assertEqual(talker.errors, [])
            start = history.index(talker.seen[0])
            self.assertEqual(talker.seen, history[start:start + len(talker.seen)])
            own = [int(line.split()[-1]) for line in history if f" {talker.nick}: " in line]
            self.assertEqual(own, list(range(len(own))))
            self.assertGreaterEqual(len(own), talker.confirmed)
        return history


class OneService(ClusterTest):
    def test_nicks_private_messages_and_lists_span_nodes(self):
        one, two = self.node(), self.node()
        ann = one.client("Ann", "a")
        bob = two.client("bob", "a")
        self.assertIn("bob", ann.line())
        self.assertEqual(bob.ask("/nick aNN"), "! the nick aNN is taken")
        bob.send("/msg ann psst")
        self.assertEqual(ann.said(), ["[private] bob: psst"])
        self.assertIn("Ann", bob.line())
        self.assertRegex(bob.ask("/who", "* "), r"\bAnn\b.*\bbob\b")
        self.assertRegex(bob.ask("/rooms", "* "), r"\ba\b.*2")
        self.assertEqual(bob.ask("/msg eve hi"), "! nobody here has the nick eve")
        ann.send("/quit")
        ann.rest()
        self.assertEqual(bob.ask("/nick ann"), "* you are ann")
        self.assertFalse(self.data.exists())

    def test_a_node_that_is_stopped_finishes_its_lines_and_frees_its_nicks(self):
        one, two = self.node(), self.node()
        ann, bob = Talker(one, "ann"), Talker(two, "bob")
        ann.go_on()
        one.stop()
        ann.finish()
        bob.go_on()
        bob.finish()
        history = self.check_against_history(two, ann, bob)
        self.assertEqual(sum(" ann: " in line for line in history), ann.confirmed)
        two.client("ann")

    def test_an_old_history_is_imported_once_and_never_after_other_messages(self):
        alone = self.start()
        alone.pipe("/nick old\n/join busy\n" + "".join(f"{n}\n" for n in range(250)))
        times = [message["time"] for message in self.history(alone)]
        importing = ["--nats", self.nats.url, "--import"]
        self.assertIn("another troupe-chat", self.refusal(*importing))
        alone.stop()
        for count in 250, 0:
            command = [PROGRAMS / "troupe-chat", "--data", self.data, *importing]
            self.assertIn(f"imported {count} messages", subprocess.check_output(command, text=True))

        node = self.node()
        node.pipe("/nick new\n/join busy\nlater\n")
        history = self.history(node)
        self.assertEqual(list(map(as_line, history)),
                         [f"[busy] old: {n}" for n in range(250)] + ["[busy] new: later"])
        self.assertEqual([message["time"] for message in history[:-1]], times)
        self.assertIn("already has other messages in the room busy", self.refusal(*importing))
        self.assertIn("no history", self.refusal(*importing, "--data", self.folder / "none"))

    def test_a_start_without_nats_says_why(self):
        self.nats.kill()
        self.assertIn(f"cannot connect to {self.nats.url}", self.refusal("--nats", self.nats.url))
        self.assertIn("--nats", self.refusal("--import"))

    def test_the_nats_password_comes_from_a_file_and_is_never_shown(self):
        secret = "s3cret, @:/%41#="
        url = Nats(self, "--user", "chat", "--pass", secret).url
        flags = ["--nats", url, "--nats-user", "chat", "--nats-password-file"]
        node = self.start(*flags, self.file("right", secret + "\r\n"))
        self.assertEqual(node.pipe("/nick ann\nhi")[-1], "[lobby] ann: hi")
        self.assertNotIn("s3cret", node.logged())
        for more, cause in [
            ([self.file("wrong", "s3cret")], "(?i)authoriz"),
            ([self.file("long", "s3cret\ns3cret")], "one line"),
            ([self.folder / "right", "--nats", url.replace("//", "//chat:s3cret@")], "out of the URL"),
            ([self.folder / "right", "--config", self.folder / "right"], "line 1: expected"),
        ]:
            message = self.refusal(*flags, *more)
            self.assertRegex(message, cause)
            self.assertNotIn("s3cret", message)
        self.assertIn("--nats-password-file", self.refusal(*flags[:-1]))

    def test_the_local_cluster_script_starts_two_nodes_and_leaves_nothing_running(self):
        with subprocess.Popen([SOURCES / "deploy" / "local-cluster", PROGRAMS / "troupe-chat"],
                              env=os.environ | {"XDG_DATA_HOME": str(self.folder)},
                              stdout=subprocess.PIPE, text=True) as script:
            try:
                banner = "".join(script.stdout.readline() for _ in range(6))
                ann, bob = (LineClient(socket.create_connection(("127.0.0.1", port), PATIENCE))
                            for port in map(int, re.findall(r"tcp://127.0.0.1:(\d+)", banner)))
                ann.send("/nick ann", "hello")
                self.assertEqual(bob.said(), ["[lobby] ann: hello"])
                ann.close(), bob.close()
            finally:
                script.terminate()
        self.assertEqual(script.returncode, 0)
        for process in re.findall(r"process (\d+)", banner):
            self.assertRaises(ProcessLookupError, os.getpgid, int(process))


class Failures(ClusterTest):
    def test_health_fails_while_jetstream_refuses_messages_and_recovers_by_itself(self):
        node = self.node()
        ann = node.client("ann")
        ann.send("before")
        ann.said()
        roomy = self.nats.ask_jetstream("STREAM.INFO.troupe_chat_history")["config"]
        full = roomy | {"max_msgs": 1, "discard": "new"}
        self.nats.ask_jetstream("STREAM.UPDATE.troupe_chat_history", json.dumps(full))
        self.assertIn("could not be stored", ann.ask("lost"))
        self.assertEqual(node.get("/healthz")[0], 503)
        self.assertNotIn("stored again", node.logged())
        self.nats.ask_jetstream("STREAM.UPDATE.troupe_chat_history", json.dumps(roomy))
        node.wait(lambda: node.get("/healthz")[0] == 200)
        self.assertEqual(node.pipe("/history"), ["[lobby] ann: before", "* end of history"])
        node.stop()
        self.assertEqual(re.findall("cannot store|stored again", node.logged()), ["cannot store", "stored again"])

    def test_a_client_of_a_killed_node_resumes_on_another_with_no_gap_or_repeat(self):
        one, two = self.node(lease=3), self.node()
        web = one.websocket("nick=web&room=busy")
        web.next("joined")
        ann, bob = Talker(one, "ann"), Talker(two, "bob")
        seen = web.next("messages")["messages"]
        while len(seen) < 100:
            seen += web.next("messages")["messages"]
        one.stop(signal.SIGKILL)
        bob.go_on()

        after = seen[-1]["seq"]
        resumed = two.websocket(f"room=busy&after={after}")
        page = resumed.next("joined")
        bob.go_on()
        bob.finish()
        ann.finish()
        history = self.check_against_history(two, ann, bob)
        missed, live = page["messages"], []
        while len(seen + missed + live) < len(history):
            event = resumed.event()
            if event["type"] == "messages":
                live += event["messages"]
            elif event["type"] == "history":
                page = event
                missed = [each for each in page["messages"] if each["seq"] > after] + missed
            if page.pop("more", False) and page["messages"][0]["seq"] > after:
                resumed.send("history", before=missed[0]["seq"], count=1000)
        self.assertEqual(list(map(as_line, seen + missed + live)), history)
        self.assertEqual(two.websocket("nick=web").next("welcome")["nick"], "web")

    def test_a_client_that_is_ahead_of_its_new_node_sees_nothing_twice(self):
        one, two = self.node(), self.node()
        two.client("idle", "busy")
        web = one.websocket("room=busy")
        web.next("joined")
        two.process.send_signal(signal.SIGSTOP)
        try:
            for number in range(600):
                web.send("say", text=str(number))
                last = web.next("messages")["messages"][-1]["seq"]
            threading.Timer(0.05, two.process.send_signal, [signal.SIGCONT]).start()
            resumed = two.websocket(f"room=busy&after={last}")
        finally:
            two.process.send_signal(signal.SIGCONT)
        self.assertEqual(resumed.next("joined")["messages"], [])
        web.send("say", text="new")
        self.assertEqual(resumed.next("messages")["messages"][0]["text"], "new")

    def test_a_frozen_node_catches_up_and_gives_up_a_nick_that_was_taken(self):
        one, two = self.node(lease=3), self.node()
        eve = one.client("eve", "quiet")
        ann, bob = Talker(one, "ann"), Talker(two, "bob")
        ann.go_on()
        one.process.send_signal(signal.SIGSTOP)
        try:
            bob.go_on(300)
            bob.finish()
            usurper = two.client("eve", "quiet")
            eve.send("under a name that is no longer mine")
        finally:
            one.process.send_signal(signal.SIGCONT)
        eve.until("* you are guest-")
        eve.send("the end")
        self.assertEqual([line for line in usurper.until("[quiet] guest-") if " eve: " in line], [])
        ann.go_on()
        ann.finish()
        self.check_against_history(two, ann, bob)
        self.assertEqual(usurper.ask("/nick ann"), "! the nick ann is taken")

    def test_restarting_nats_under_load_loses_and_repeats_nothing(self):
        one, two = self.node(), self.node()
        talkers = [Talker(one, "ann"), Talker(two, "bob"), Talker(two, "cy")]
        for _ in range(3):
            for talker in talkers:
                talker.go_on()
            self.nats.kill()
            self.nats.start()
        for talker in talkers:
            talker.go_on()
            talker.finish()
        history = self.check_against_history(one, *talkers)
        self.assertEqual(len(history), sum(talker.sent for talker in talkers))

    def test_an_outage_longer_than_the_lease_costs_no_nick_and_no_message(self):
        one, two = self.node(lease=2), self.node()
        ann, bob = Talker(one, "ann"), Talker(two, "bob")
        ann.go_on()
        self.nats.kill()
        deadline = time.monotonic() + PATIENCE
        while not all("leases are lost" in node.logged() for node in (one, two)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        self.nats.start()
        for talker in ann, bob:
            talker.go_on()
            talker.finish()
        self.check_against_history(one, ann, bob)
        self.assertEqual(bob.client.ask("/nick ann"), "! the nick ann is taken")
