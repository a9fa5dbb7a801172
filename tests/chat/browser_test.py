"""The page, in a desktop browser and a phone's, with a terminal user in the same room."""

import signal

from chromium import Browser, Chromium
from rig import ChatTest


class Page(ChatTest):
    def test_two_browsers_and_a_terminal_share_a_chat(self):
        self.flags += ["--password-file", self.file("password", "sesame")]
        self.server = self.start()
        chromium = Chromium(self)
        self.desk = Browser(chromium, self.server.url + "/#release", 820, 440, "light")
        self.phone = Browser(chromium, self.server.url, 360, 640, "dark")
        self.sign_in()
        self.talk()
        self.text_stays_text()
        self.resume_after_a_crash()
        self.scroll_back_after_a_reload()
        self.assertEqual(chromium.complaints, [])

    def terminal(self, server):
        client = server.client()
        client.ask("/password sesame\n/nick linus\n/join release", "* joined")
        return client

    def sign_in(self):
        for browser in self.desk, self.phone:
            browser.wait(lambda: browser.value("document.activeElement.id") == "password")
        self.desk.enter("guess")
        self.desk.wait_for("#refusal", "wrong password")
        self.desk.photograph("password")
        for browser, room in (self.desk, "release"), (self.phone, "lobby"):
            browser.enter("sesame")
            browser.wait_for("#room", room)
        self.desk.enter("/nick ada")
        self.phone.click("#menu")
        self.phone.click("#nick")
        self.phone.enter("grace")
        self.phone.click("#menu")
        self.phone.wait_for("#people", "grace")
        self.phone.wait_for("#rooms", "release")
        self.phone.photograph("phone-menu")
        self.phone.click("#rooms [data-name=release] button")
        self.phone.wait_for("#room", "release")
        self.linus = self.terminal(self.server)

    def talk(self):
        self.desk.enter("The build is green. Shall we ship today?")
        self.assertEqual(self.linus.said(), ["[release] ada: The build is green. Shall we ship today?"])
        self.phone.enter("Yes! The notes are at https://example.com/notes.")
        self.linus.said()
        self.linus.send("ada: tagging it now, from nc")
        self.desk.wait_for(".mention", "tagging it now")
        self.assertEqual(self.desk.texts("#log a"), ["https://example.com/notes"])
        self.phone.click("#menu")
        self.phone.click("#people [data-name=ada] button")
        self.phone.enter("lunch after this?")
        self.desk.wait_for(".private", "lunch after this?")
        self.desk.wait(lambda: self.desk.texts("#people li") == ["adayou", "grace", "linus"])
        self.desk.photograph("desk")
        self.phone.photograph("phone")

    def text_stays_text(self):
        markup = "<img src=x onerror=alert(1)><script>alert(2)</script> javascript:alert(3) " + "W" * 300
        self.linus.send(markup)
        self.phone.wait_for(".message bdi", markup)
        self.assertEqual(self.phone.texts("#log img, #log script"), [])
        self.assertEqual(self.phone.value("[document.body, scroller].map(e => e.scrollWidth <= 360)"), [True, True])

    def resume_after_a_crash(self):
        self.desk.wait_for(".message", "onerror")
        self.said = self.desk.texts(".message bdi") + [f"line {n}" for n in range(130)]
        self.server.stop(signal.SIGKILL)
        self.desk.wait_for("#status", "Reconnecting")
        # The room goes on at another port, where the browsers cannot hear it.
        elsewhere = self.start()
        linus = self.terminal(elsewhere)
        linus.send(*self.said[-130:-10])
        linus.said(120)
        linus.close()
        elsewhere.stop()
        self.server = self.start("--http", f"127.0.0.1:{self.server.http}")
        self.terminal(self.server).send(*self.said[-10:])
        for browser in self.desk, self.phone:
            browser.wait_for(".message", "line 129")
            self.assertEqual(browser.texts(".message bdi"), self.said)
        self.desk.wait_for("#people", "grace")

    def scroll_back_after_a_reload(self):
        self.desk.call("Page.reload")
        self.desk.wait(lambda: self.desk.texts(".message bdi") == self.said[-50:])
        self.desk.wait(lambda: self.desk.value("scroller.scrollTop = 0, older.hidden"))
        self.assertEqual(self.desk.texts(".message bdi"), self.said)


class MessageBox(ChatTest):
    def setUp(self):
        super().setUp()
        self.server = self.start()
        self.bob = self.server.client("bob")
        self.chromium = Chromium(self)
        self.page = Browser(self.chromium, self.server.url, 820, 440, "light")
        self.page.wait_for("#people", "bob")
        self.page.enter("/nick ada")
        self.page.wait_for("#people", "ada")

    def draft(self):
        return self.page.value("document.getElementById('text').value")

    def clear(self):
        self.page.value("text.select(), document.execCommand('delete')")

    def assert_bob_got_only(self, *lines):
        self.clear()
        self.page.enter("the end")
        self.assertEqual([line for line in self.bob.until("[lobby] ada: the end")[:-1] if line[0] == "["], [*lines])
        self.assertEqual(self.chromium.complaints, [])

    def test_every_line_of_a_private_message_is_private(self):
        self.page.click("#people [data-name=bob] button")
        self.page.enter("one", shift=True)
        self.page.enter("two")
        self.assert_bob_got_only("[private] ada: one", "[private] ada: two")
        for pasted in ["/msg bob one\r\n  two\r\n", "\n \n\t/MSG Bob one\n\n  two", "/msg bob\none\r  two",
                       "\u200b\u3000/Msg\u00a0bob one\u2028  two", "／msg bob one\n  two"]:
            self.page.enter(pasted)
            self.assert_bob_got_only("[private] ada: one", "[private] ada:   two")
        self.assertEqual(set(self.server.pipe("/history")), {"[lobby] ada: the end", "* end of history"})

    def test_clicking_a_person_keeps_what_was_typed(self):
        self.page.type("one\ntwo")
        self.page.click("#people [data-name=ada] button")
        self.page.click("#people [data-name=bob] button")
        self.page.enter("")
        self.assert_bob_got_only("[private] ada: one", "[private] ada: two")

    def test_a_draft_that_cannot_be_sent_stays_in_the_box(self):
        for draft in ["/password sesame\nhello", "hello\n  /PASSWORD sesame", "hello\n/msg bob psst",
                      "/mgs bob one\ntwo", "/msg bob one\n/password sesame", "/msg\nbob one", "/msg bob, one\ntwo",
                      "/msg nobody one\ntwo", "/mgs bob one", "one\n" + "é" * 2049, "one\n\x1b[1mtwo",
                      "/\u200bmsg bob one\ntwo", "one\n／msg bob two", "／ｍｓｇ bob one\ntwo", "/ msg bob one\ntwo",
                      "/msgbob one\ntwo", "/passwd sesame\nhello", "/msg bob /password sesame"]:
            with self.subTest(draft[:40]):
                self.clear()
                errors = len(self.page.texts(".error"))
                self.page.enter(draft)
                self.page.wait(lambda: len(self.page.texts(".error")) > errors)
                self.page.wait(lambda: self.draft() == draft)
        self.clear()
        self.assert_bob_got_only()

    def test_a_private_message_comes_back_if_the_server_dies_before_it_answers(self):
        self.server.process.send_signal(signal.SIGSTOP)
        self.page.enter("/msg bob one\ntwo")
        self.server.stop(signal.SIGKILL)
        self.page.wait_for("#status", "Reconnecting")
        self.assertEqual(self.draft(), "/msg bob one\ntwo")

    def test_a_follow_up_to_a_private_message_is_private(self):
        self.page.click("#people [data-name=bob] button")
        self.page.enter("one")
        self.page.enter("two")
        self.assertEqual(self.draft(), "/msg bob ")
        self.assert_bob_got_only("[private] ada: one", "[private] ada: two")

    def test_the_audience_of_a_private_draft_is_shown_beside_the_box(self):
        self.page.type("/msg bob " + "line\n" * 15)
        self.assertEqual(self.page.texts("#audience"), ["Only to bob"])
        self.page.click("#people [data-name=ada] button")
        self.assertEqual(self.page.texts("#audience"), ["Only to ada"])
        self.clear()
        self.assertEqual(self.page.texts("#audience"), [""])

    def test_clicking_a_person_takes_no_text_for_a_nick(self):
        self.page.type("/msg\nsecret plan")
        self.page.click("#people [data-name=bob] button")
        self.page.enter("")
        self.assert_bob_got_only("[private] ada: secret plan")

    def test_an_unknown_command_stays_in_the_box_however_slow_the_server_is(self):
        self.server.process.send_signal(signal.SIGSTOP)
        self.page.enter("/mgs bob secret")
        draft = self.draft()
        self.server.process.send_signal(signal.SIGCONT)
        self.assertEqual(draft, "/mgs bob secret")
        self.page.wait_for(".error", "Unknown command")
        self.assert_bob_got_only()

    def test_a_failed_draft_does_not_join_what_is_being_typed(self):
        self.server.process.send_signal(signal.SIGSTOP)
        self.page.enter("/msg nobody secret")
        self.clear()
        self.page.type("hello room")
        self.server.process.send_signal(signal.SIGCONT)
        self.page.wait_for(".error", "nobody")
        self.assertEqual((self.draft(), self.page.texts("#unsent bdi")), ("hello room", ["/msg nobody secret"]))
        self.page.click("#unsent button")
        self.assertEqual((self.draft(), self.page.texts("#unsent bdi")), ("/msg nobody secret", ["hello room"]))
        self.page.photograph("unsent")
        self.page.click("#unsent button + button")
        self.assertEqual(self.page.texts("#unsent li"), [])
        self.assert_bob_got_only()

    def test_only_undelivered_lines_come_back_and_with_one_error(self):
        carol = self.server.client("carol")
        # The last two lines wait here, so that carol can leave before them.
        self.page.value("""held = [], realSend = WebSocket.prototype.send;
            WebSocket.prototype.send = function (data) {
              const go = () => realSend.call(this, data);
              if (/two|three/.test(data)) held.push(go); else go();
            }""")
        self.page.enter("/msg carol one\n  two\n//join three")
        self.assertEqual(carol.said(), ["[private] ada: one"])
        carol.ask("/quit", "* goodbye")
        self.page.value("held.forEach(f => f())")
        self.page.wait(lambda: "three" in self.draft())
        self.assertEqual(self.draft(), "/msg carol \n  two\n//join three")
        self.assertEqual(self.page.texts(".error bdi"), ["nobody here has the nick carol"])

    def test_pasted_code_is_said_as_it_is(self):
        lines = ["// a comment", "  /* another */", "/usr/bin/env bash", "//TODO fix", "//int x = 1;", "/etc",
                 "/tmp is full", "/img", "/msg/inbox", "//msg.send();", "//msgCount = 0;", "// help me"]
        self.page.enter("\n".join([*lines, "//join us"]))
        self.assert_bob_got_only(*(f"[lobby] ada: {line}" for line in [*lines, "/join us"]))
