"""The line protocol."""

import signal
import socket
import subprocess
import threading
import time

from rig import PROGRAMS, ChatTest


class Lines(ChatTest):
    def test_a_piped_script_reads_every_answer_in_order(self):
        script = "/nick ann\n/join Ops\none\ntwo\n/who\n/history 1\n/msg BOB hi\n/rooms\n/oops\nlast"
        server = self.start()
        server.client("bob")
        self.assertEqual(server.pipe(script), [
            "* you are ann", "* joined ops", "[ops] ann: one", "[ops] ann: two", "* 1 in ops: ann",
            "[ops] ann: two", "* end of history", "* sent to bob",
            "* rooms: lobby (1), ops (1)", "! unknown command /oops; try /help", "[ops] ann: last"])
        self.assertIn("[private] cy: note", server.pipe("/nick cy\n/msg cy note"))

    def test_input_as_people_type_it_means_the_same(self):
        script = "\ufeff /NICK\t Ann \r\n\r\n \t\r\n/Join\u00a0OPS\r\n  //etc\tç\r\n/QUIT\r\nunsaid\r\n"
        self.assertEqual(self.start().pipe(script),
                         ["* you are Ann", "* joined ops", "[ops] Ann:   /etc\tç", "* goodbye"])

    def test_a_command_after_characters_that_cannot_be_seen_is_not_said(self):
        server = self.start()
        bob = server.client("bob")
        for start in "\ufeff", "\u200b", "\u3000", " \u200e\t", "\u2028", "\u202f\u2060":
            with self.subTest(ascii(start)):
                self.assertEqual(server.pipe(f"/nick ann\r\n{start}/PassWord sesame\r\n{start}/MSG bob psst\r\n"),
                                 ["* you are ann", "* no password is needed now", "* sent to bob"])
                self.assertEqual(bob.said(), ["[private] ann: psst"])
        self.assertEqual(server.pipe("/history"), ["* end of history"])

    def test_a_full_width_slash_before_a_letter_starts_a_command(self):
        server = self.start()
        bob = server.client("bob")
        self.assertEqual(server.pipe("/nick ann\n／msg bob psst\n／ｍｓｇ bob psst\n／(^o^)＼\n／\n"), [
            "* you are ann", "* sent to bob", "! unknown command /ｍｓｇ; try /help",
            "[lobby] ann: ／(^o^)＼", "[lobby] ann: ／"])
        self.assertEqual(bob.said(), ["[private] ann: psst"])

    def test_a_bad_line_gets_one_error_that_names_the_cause(self):
        server = self.start()
        for line, cause in [
            (b"x" * 4097, "4096"), (b"x" * 300_000, "4096"), (b"caf\xe9", "UTF-8"),
            (b"\xed\xa0\x80", "UTF-8"), (b"\x1b[2J", "U+001B"), (b"a\r* forged", "U+000D"),
            (b"a\0b", "U+0000"), (b"\xc2\x9b2J", "U+009B"), (b"/nick", "1 to 32"),
            (b"/nick a b", "1 to 32"), (b"/nick " + b"a" * 33, "1 to 32"),
            (b"/nick GUEST-7", "reserved"), (b"/join Private", "reserved"), (b"/join a.b", "1 to 32"),
            (b"/msg bob", "text"), (b"/msg bob hi", "nobody"), (b"/history -1", "number"),
        ]:
            with self.subTest(line[:20]):
                error, *rest = server.pipe(line + b"\n/nick fine\n")
                self.assertRegex(error, "^! ")
                self.assertIn(cause, error)
                self.assertEqual(rest, ["* you are fine"])
        self.assertEqual(server.pipe("/history"), ["* end of history"])
        self.assertEqual(server.pipe("/nick a\n" + "x" * 4096 + "\r\n")[1], "[lobby] a: " + "x" * 4096)

    def test_a_script_that_hangs_up_without_reading_is_still_heard(self):
        server = self.start()
        ann = server.client("ann", "ops")
        for number in range(20):
            with server.dial(server.tcp) as script:
                script.sendall(b"/join ops\n/nick ci%d\nbuild\npassed\n" % number)
            self.assertEqual(ann.said(2), [f"[ops] ci{number}: build", f"[ops] ci{number}: passed"])

    def test_a_web_page_cannot_speak_by_posting_to_the_port(self):
        server = self.start()
        self.assertRegex(server.pipe("POST / HTTP/1.1\r\nHost: x\r\n\r\nspam")[0], "^! .*web page")
        self.assertEqual(server.pipe("/history"), ["* end of history"])

    def test_a_nick_is_unique_until_its_client_has_gone(self):
        server = self.start()
        rivals = [server.client() for _ in range(8)]
        for number, rival in enumerate(rivals):
            rival.send("/nick " + ("Ann", "aNN")[number % 2])
        answers = [rival.until(("* you are", "! "))[-1] for rival in rivals]
        (winner,) = [rival for rival, answer in zip(rivals, answers) if answer.startswith("*")]
        winner.send("/quit")
        winner.rest()
        server.client("ann")

    def test_rooms_and_private_messages_reach_nobody_else(self):
        server = self.start()
        ann, bob, cy = server.client("ann", "a"), server.client("bob", "b"), server.client("cy", "a")
        ann.send("/msg Bob psst", "hello")
        self.assertEqual(cy.said(), ["[a] ann: hello"])
        bob.send("/history")
        self.assertEqual(bob.until("* end"), ["[private] ann: psst", "* end of history"])

    def test_comings_and_goings_are_told_to_small_rooms_only(self):
        server = self.start()
        ann, bob = server.client("ann", "a"), server.client("bob", "a")
        bob.send("/nick rob", "/quit")
        self.assertEqual(ann.until("* rob left"), ["* bob arrived", "* bob is now rob", "* rob left"])
        crowd = [server.client(room="a") for _ in range(55)]
        crowd[-1].send("hi")
        self.assertEqual(len(ann.until("[a]")), 49 + 1)

    def test_everyone_hears_one_order_and_history_is_unmixed(self):
        server = self.start()
        clients = [server.client(f"c{n}", "a") for n in range(4)]
        reader = server.client(room="a")
        for count in range(0, 200, 20):
            for client in clients:
                client.send(*map(str, range(count, count + 20)))
            reader.send("/history 30")
        heard = [client.said(800) for client in clients]
        self.assertEqual(heard[1:], heard[:-1])
        self.assertEqual([line for line in heard[0] if " c2:" in line], [f"[a] c2: {n}" for n in range(200)])
        live = []
        for _ in range(10):
            # Each answer repeats the end of what the reader has heard so far.
            lines = reader.until("* end")[:-1]
            (new,) = [n for n in range(len(lines) + 1)
                      if live + lines[:n] == heard[0][:len(live) + n]
                      and lines[n:] == (live + lines[:n])[-30:]]
            live += lines[:new]

    def test_a_fast_client_is_slowed_and_loses_nothing(self):
        server = self.start("--rate", 100)
        began = time.monotonic()
        lines = server.pipe("".join(f"{n}\n" for n in range(240)))
        self.assertGreater(time.monotonic() - began, 0.39)
        self.assertEqual([line.split()[-1] for line in lines], list(map(str, range(240))))

    def test_a_client_that_stops_reading_is_dropped_and_disturbs_nobody(self):
        server = self.start()
        server.client("deaf")
        ann = server.client("ann")
        for _ in range(100):
            ann.send(*["x" * 4000] * 100)
            lines = [ann.until("[lobby]") for _ in range(100)]
            if any("* deaf left" in each for each in lines):
                break
        else:
            self.fail("it was never dropped")

    def test_rooms_and_connections_have_limits(self):
        server = self.start("--max-rooms", 2, "--max-connections", 2)
        ann, bob = server.client("ann", "a"), server.client("bob")
        self.assertIn("limit is 2", bob.ask("/join b"))
        bob.send("still here")
        self.assertEqual(bob.said(), ["[lobby] bob: still here"])
        self.assertEqual(ann.ask("/join c"), "* joined c")
        with self.assertRaises((EOFError, ConnectionError)):
            server.client()

    def test_stopping_finishes_the_lines_that_were_read(self):
        for how in signal.SIGTERM, signal.SIGINT:
            server = self.start("--rate", 1)
            ann = server.client("ann")
            ann.send(*map(str, range(300)))
            ann.said()
            server.process.send_signal(how)
            self.assertEqual(ann.rest(), [f"[lobby] ann: {n}" for n in range(1, 300)]
                             + ["* the server is shutting down"])
            ann.close()
            server.process.communicate()
            self.assertEqual((server.process.returncode, server.logged()), (0, ""))

    def test_the_load_generator_accounts_for_every_delivery(self):
        server = self.start()
        for rate in 0, 200:
            report = subprocess.run(
                [PROGRAMS / "troupe-chat-load", "--tcp", f"127.0.0.1:{server.tcp}", "--clients", "12",
                 "--rooms", "3", "--rate", str(rate), "--seconds", "0.2", "--shards", "2"],
                check=True, capture_output=True, text=True).stdout
            counts = {line.split()[0]: line.split()[1] for line in report.splitlines()}
            self.assertEqual(int(counts["deliveries"]), 4 * int(counts["messages"]))
            self.assertGreater(int(counts["messages"]), 0)

    def test_the_load_generator_notices_a_server_that_garbles_the_order(self):
        def swap_pairs(listener):
            with listener.accept()[0] as peer, peer.makefile("rb") as lines:
                peer.sendall(b"* joined " + lines.readline().split()[1] + b"\n")
                first, second = lines.readline(), lines.readline()
                peer.sendall(b"[a] b: " + second + b"[a] b: " + first)
                for line in lines:
                    peer.sendall(b"[a] b: " + line)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=swap_pairs, args=[listener], daemon=True).start()
            result = subprocess.run(
                [PROGRAMS / "troupe-chat-load", "--tcp", "%s:%d" % listener.getsockname(),
                 "--clients", "1", "--rate", "100000", "--seconds", "0.05"],
                capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "misordered +3 deliveries")
