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
