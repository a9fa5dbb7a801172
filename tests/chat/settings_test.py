"""Flags, the environment, and the config file."""

import os
import re
import resource
import socket
import ssl
import subprocess

from rig import PROGRAMS, SOURCES, ChatTest


class Settings(ChatTest):
    def room_limit(self, *flags, **environment):
        server = self.start(*flags, env=os.environ | environment)
        answers = [server.client().ask(f"/join r{n}") for n in range(4)]
        server.stop()
        return int(answers[-1].split()[-1])

    def test_a_flag_overrides_the_environment_which_overrides_the_file(self):
        config = self.file("chat.conf", "max-rooms = 2\n")
        self.assertEqual(self.room_limit("--config", config), 2)
        self.assertEqual(self.room_limit("--config", config, TROUPE_CHAT_MAX_ROOMS="3"), 3)
        self.assertEqual(self.room_limit("--config", config, "--max-rooms", 4, TROUPE_CHAT_MAX_ROOMS="3"), 4)

    def test_a_config_file_as_people_save_it_means_the_same(self):
        for text in ['\ufeffMAX_ROOMS=2\r\n\r\n', '# limits\n\t max-rooms =\t"2"  # two', "max-rooms = 02 # two"]:
            self.assertEqual(self.room_limit("--config", self.file("chat.conf", text)), 2)
        self.flags = ["--config", self.file("chat.conf", "tcp = 127.0.0.1:0\nhttp = 127.0.0.1:0\n"
                                                         f"data = {self.folder}/my chat, too")]
        self.start()
        self.assertTrue((self.folder / "my chat, too" / "history.sqlite3").exists())

    def test_history_goes_to_the_xdg_folder_by_default(self):
        self.flags = self.flags[:4]
        self.start(env=os.environ | {"XDG_DATA_HOME": str(self.folder)})
        self.assertTrue((self.folder / "troupe-chat" / "history.sqlite3").exists())

    def test_a_tilde_is_the_home_folder_in_every_path(self):
        work = self.folder / "work"
        work.mkdir()
        cert, _ = self.certificate()
        self.file("password", "sesame")
        self.file("chat.conf", "data = ~/a\npassword-file = ~/password\ntls-cert = '~/cert.pem'\ntls-key = ~/key.pem")
        self.flags = self.flags[:4]
        for flags, variables, name in [([], {}, "a"), (["--data=~/b"], {}, "b"), ([], {"TROUPE_CHAT_DATA": "~"}, "")]:
            server = self.start("--config=~/chat.conf", *flags, cwd=work, tls=ssl.create_default_context(cafile=cert),
                                env=os.environ | {"HOME": str(self.folder)} | variables)
            self.assertEqual(server.get("/metrics", Authorization="Bearer sesame")[0], 200)
            self.assertTrue((self.folder / name / "history.sqlite3").exists())
        self.assertIn(f"{self.folder}/none/socket", self.refusal(
            "--data=~/c", "--tcp=unix:~/none/socket", cwd=work, env=os.environ | {"HOME": str(self.folder)}))
        for path, cause in ("~/x", "HOME is not set"), ("~ann/x", "only ~/"), ("$HOME/x", "only ~/"):
            self.assertRegex(self.refusal("--data", path, cwd=work, env=os.environ | {"HOME": ""}), f"--data.*{cause}")
        self.assertEqual(list(work.iterdir()), [])

    def test_a_wrong_setting_names_itself(self):
        for flag, value in [
            ("--tcp", "7000:"), ("--http", "127.0.0.1:99999"), ("--shards", "0"), ("--rate", "-1"),
            ("--rate", "1.5"), ("--driver", "fast"), ("--data", ""), ("--retention-days", "0"),
            ("--tls-cert", "cert.pem"), ("--origin", "example.com"), ("--colour", "red"),
            ("--password-file", self.folder / "missing"), ("--password-file", self.file("empty", "\n")),
            ("--password-file", self.file("wide", "sesame".encode("utf-16"))),
        ]:
            self.assertIn(flag, self.refusal(flag, value))
        self.assertIn("max-rooms", self.refusal(env=os.environ | {"TROUPE_CHAT_MAX_ROOMS": "many"}))
        self.assertIn("missing.conf", self.refusal("--config", self.folder / "missing.conf"))
        self.assertIn("missing.pem", self.refusal("--tls-cert", "missing.pem", "--tls-key", "missing.pem"))
        for text, cause in [("\ncolour = red", "line 2: there is no setting called colour"),
                            ("rate 5", "line 1: expected"), ("rate = 1\nrate = 2", "line 2: rate is set twice")]:
            self.assertIn("chat.conf: " + cause, self.refusal("--config", self.file("chat.conf", text)))

    def test_a_port_in_use_is_named(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = "%s:%d" % taken.getsockname()
            self.assertIn(address, self.refusal("--http", address))

    def test_a_low_soft_limit_on_descriptors_is_raised(self):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        server = self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, hard)))
        clients = [server.client() for _ in range(60)]
        self.assertRegex(clients[-1].ask("/who", "* 60"), "in lobby")

    def test_the_sample_config_starts_and_names_every_setting(self):
        config = SOURCES / "deploy" / "troupe-chat.conf"
        self.start("--config", config)
        usage = subprocess.check_output([PROGRAMS / "troupe-chat", "--help"], text=True)
        self.assertEqual(set(re.findall(r"^#?([a-z-]+) =", config.read_text(), re.M)),
                         set(re.findall(r"^ +--([a-z-]+)", usage, re.M))
                         - {"config", "import", "version"})
