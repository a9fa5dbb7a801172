"""The WebSocket, the other routes, passwords and TLS."""

import ssl
import time

from rig import ChatTest


def texts(event):
    return [message["text"] for message in event["messages"]]


class Web(ChatTest):
    def test_both_protocols_share_rooms_and_nicks(self):
        server = self.start()
        ann, web = server.client("ann", "ops"), server.websocket("nick=Wes&room=OPS")
        self.assertEqual(web.event(), {"type": "welcome", "nick": "Wes", "room": "ops"})
        web.send("say", text='/not "a" command')
        self.assertEqual(ann.said(), ['[ops] Wes: /not "a" command'])
        (message,) = web.next("messages")["messages"]
        self.assertAlmostEqual(message["time"] / 1000, time.time(), delta=600)
        ann.send("/msg wes psst")
        self.assertEqual(web.event(), {"type": "private", "from": "ann", "text": "psst"})
        web.send("who")
        self.assertEqual(web.event()["nicks"], ["ann", "Wes"])
        web.send("nick", nick="ANN")
        self.assertEqual(web.event(), {"type": "error", "command": "nick", "text": "the nick ANN is taken"})

    def test_a_bad_command_gets_an_error_and_keeps_the_connection(self):
        server = self.start()
        web = server.websocket()
        web.next("joined")
        for text, cause in [
            ("hello", "JSON object"), ("[" * 60_000, "JSON object"), ("{}", '"type"'),
            ('{"type":"say","x":' + "[" * 30_000 + "]" * 30_000 + "}", '"text"'),
            ('{"type":"say","text":"a\\n* forged"}', "U+000A"), ('{"type":"say","text":" "}', "no text"),
            ('{"type":"line","text":""}', "no text"), ('{"type":"say","text":"%s"}' % ("x" * 4097), "4096"),
            ('{"type":"history","before":-1}', '"before"'), ('{"type":"join","room":"a b"}', "1 to 32"),
        ]:
            web.send_text(text)
            self.assertIn(cause, web.event()["text"])
        for query in "room=private", "nick=a%0Ab", "after=x":
            self.assertEqual(server.websocket(query).status, 400)

    def test_no_part_of_a_private_message_or_a_command_is_said(self):
        server = self.start()
        bob, web = server.client("bob"), server.websocket("nick=wes")
        web.next("joined")
        for text in "/msg bob one\ntwo", "/msg bob one\r\ntwo", "\n /password sesame", "hi\r/password sesame":
            web.send("line", text=text)
            self.assertIn("control character", web.event()["text"])
        web.send("msg", to="bob", text="one\ntwo")
        self.assertIn("control character", web.event()["text"])
        web.send("line", text="\ufeff\u3000/Msg bob psst")
        self.assertEqual(bob.said(), ["[private] wes: psst"])
        self.assertEqual(server.pipe("/history"), ["* end of history"])

    def test_resuming_in_a_busy_room_has_no_gap_and_no_repeat(self):
        server = self.start()
        ann = server.client("ann", "a")
        seen = []
        for count in range(0, 900, 30):
            for number in range(count, count + 30):
                ann.send(str(number))
                if number % 30 == 15:
                    web = server.websocket(f"room=a&after={seen[-1]['seq'] if seen else 0}")
            seen += web.next("joined")["messages"]
            while len(seen) < count + 20 or (count == 870 and len(seen) < 900):
                seen += web.next("messages")["messages"]
            web.close()
        self.assertEqual([message["text"] for message in seen], list(map(str, range(900))))

    def test_a_gap_too_long_for_one_answer_is_flagged_and_can_be_paged(self):
        server = self.start()
        ann = server.client()
        ann.send(*map(str, range(1030)))
        ann.said(1030)
        web = server.websocket("after=0")
        page = web.next("joined")
        seen = texts(page)
        while page["more"]:
            web.send("history", before=page["messages"][0]["seq"], count=15)
            page = web.next("history")
            seen = texts(page) + seen
        self.assertEqual(seen, list(map(str, range(1030))))

    def test_a_site_that_points_its_name_at_loopback_may_not_connect(self):
        server = self.start("--origin", "https://chat.example.com")
        for host, more, status in [("other.example:80", {}, 403), ("127.0.0.1.example", {}, 403),
                                   ("localhost:80", {}, 101), ("chat.example.com", {}, 101),
                                   ("other.example", {"X-Forwarded-For": "192.0.2.1"}, 101)]:
            peer = server.websocket(Host=host, Origin=f"http://{host}", **more)
            self.assertEqual(peer.status, status, host)

    def test_only_our_own_page_or_a_named_origin_may_connect(self):
        server = self.start("--origin", "HTTPS://Chat.example.com/")
        for origin, status in [(server.url, 101), ("https://chat.example.com", 101),
                               ("https://example.org", 403), ("null", 403)]:
            self.assertEqual(server.websocket(Origin=origin).status, status, origin)

    def test_the_page_health_and_metrics_are_served(self):
        server = self.start()
        status, _, headers = server.get("/")
        self.assertEqual(status, 200)
        self.assertIn("default-src 'none'", headers["Content-Security-Policy"])
        self.assertEqual(server.get("/healthz")[:2], (200, "ok\n"))
        server.client().ask("hi\n/nick ann")
        for line in "chat_clients 1\n", "chat_messages_total 1\n", "troupe_shard_up":
            self.assertIn(line, server.get("/metrics")[1])

    def test_nobody_reads_or_says_anything_before_the_password(self):
        server = self.start("--password-file", self.file("password", "\ufeffopen sesame \r\n\r\n"))
        outsider, web = server.client(), server.websocket("nick=wes")
        self.assertIn("/password", outsider.greeting)
        self.assertEqual(server.pipe("/password open sesame\n/nick ann\nsecret")[-1], "[lobby] ann: secret")
        for line in "hi", "/history", "/who", "/rooms", "/join a", "/nick b", "/msg ann hi":
            outsider.send(line)
            self.assertRegex(outsider.line(), "^! give the password")
        self.assertIn("U+000D", outsider.ask("/password open sesame\rhi"))

        self.assertEqual(web.event(), {"type": "password"})
        web.send("password", password="open sesame")
        self.assertEqual(web.event()["nick"], "wes")
        self.assertEqual(texts(web.event()), ["secret"])
        self.assertEqual([server.get(path)[0] for path in ("/", "/healthz", "/metrics")], [200, 200, 401])
        self.assertEqual(server.get("/metrics", Authorization="Bearer open sesame")[0], 200)

    def test_wrong_passwords_are_slowed_across_connections_and_not_logged(self):
        server = self.start("--password-file", self.file("password", "sesame"))
        guesser = server.client()
        began = time.monotonic()
        guesser.send("/password sesamesesame")
        self.assertEqual(server.get("/metrics", Authorization="Bearer sesam")[0], 401)
        self.assertEqual(guesser.line(), "! wrong password")
        self.assertGreaterEqual(time.monotonic() - began, 2)
        self.assertNotIn("sesam", server.logged())

    def test_a_queue_of_guesses_does_not_hold_up_a_stop(self):
        server = self.start("--password-file", self.file("password", "sesame"))
        guesser = server.client()
        guesser.send("/who", *["/password guess"] * 100)
        guesser.line()
        server.stop()

    def test_tls_covers_both_ports(self):
        cert, key = self.certificate()
        server = self.start("--tls-cert", cert, "--tls-key", key, tls=ssl.create_default_context(cafile=cert))
        self.assertRegex(server.url, "^https://")
        self.assertEqual(server.get("/healthz")[0], 200)
        ann, web = server.client(), server.websocket("nick=wes")
        web.send("say", text="hi")
        self.assertEqual(ann.said(), ["[lobby] wes: hi"])
