"""The line protocol, with the commands that a telnet client mixes in."""

import socket

from rig import ChatTest

WILL, WONT, DO, DONT = b"\xff\xfb", b"\xff\xfc", b"\xff\xfd", b"\xff\xfe"
INTERRUPT, ERASE_CHARACTER, TIMING_MARK = b"\xff\xf4", b"\xff\xf7", b"\x06"


class Telnet(ChatTest):
    def answer_to(self, script):
        client = self.server.client()
        client.socket.sendall(script)
        client.socket.shutdown(socket.SHUT_WR)
        return client.input.read()

    def setUp(self):
        super().setUp()
        self.server = self.start()

    def test_options_are_refused_and_spoil_no_line(self):
        window_size = b"\xff\xfa\x1f\x00\n\x00\xff\xff\xff\xf0"
        self.assertEqual(
            self.answer_to(DO + b"\x03" + WILL + b"\n" + WONT + b"\x01" + DONT + b"\x01" + window_size
                           + b"/nick a\xff\xf1nn\r\nhello\r\0bye"),
            WONT + b"\x03" + DONT + b"\n" + b"* you are ann\n[lobby] ann: hello\n[lobby] ann: bye\n")

    def test_each_ctrl_c_gets_its_timing_mark_at_once(self):
        ann = self.server.client("ann")
        for _ in range(2):
            ann.socket.sendall(INTERRUPT + DO + TIMING_MARK)
            self.assertEqual(ann.input.read(3), WILL + TIMING_MARK)
        ann.send("still here")
        self.assertEqual(ann.line(), "[lobby] ann: still here")

    def test_text_that_was_taken_back_does_not_make_a_command_public(self):
        self.assertRegex(self.answer_to(b"oops" + INTERRUPT + b"/password sesame\r\n"),
                         rb"^! .*\n\* no password is needed now\n$")
        self.assertRegex(self.answer_to(b"x" + ERASE_CHARACTER + b"/password sesame\r\n"), rb"^! .*control")
        self.assertEqual(self.server.pipe("/history"), ["* end of history"])

    def test_a_subnegotiation_that_never_ends_costs_one_line_and_gets_an_error(self):
        for rest in b"", b" b", b"\xff", b"\x1f sized", b"x" * 257 + b"\xff\xf0 tail":
            with self.subTest(rest[:10]):
                self.assertEqual(self.answer_to(b"a\xff\xfa" + rest + b"\n/nick fine\n/quit\n"),
                                 b"! the text is not valid UTF-8\n* you are fine\n* goodbye\n")

    def test_a_synch_spoils_no_line(self):
        ann = self.server.client("ann")
        for text in "after", "\U00080000 starts with the same byte":
            ann.socket.send(b"\xff", socket.MSG_OOB)
            ann.socket.sendall(b"\xf2" + text.encode() + b"\r\n")
            self.assertEqual(ann.line(), f"[lobby] ann: {text}")
        ann.socket.sendall("però\n".encode("latin-1"))
        self.assertEqual(ann.line(), "! the text is not valid UTF-8")

    def test_text_in_another_encoding_is_not_taken_for_a_command(self):
        for line in "L'Haÿ-les-Roses".encode("latin-1"), b"\xff", b"\xff\xff", b"\xff\xfe" + "hi".encode("utf-16-le"):
            self.assertEqual(self.answer_to(line + b"\n/nick fine\n/quit\n"),
                             b"! the text is not valid UTF-8\n* you are fine\n* goodbye\n")
