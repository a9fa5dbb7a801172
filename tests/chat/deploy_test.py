"""The files for deploying, tried with systemd and nginx."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time

from rig import PATIENCE, PROGRAMS, SOURCES, ChatTest

NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin") or "nginx"


class Deploying(ChatTest):
    def test_systemd_accepts_the_unit(self):
        unit = (SOURCES / "deploy" / "troupe-chat.service").read_text()
        path = self.file("troupe-chat.service", unit.replace("/usr/bin", str(PROGRAMS)))
        result = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("troupe-chat", result.stderr)

    def test_the_units_reload_command_reloads(self):
        server = self.start()
        unit = (SOURCES / "deploy" / "troupe-chat.service").read_text()
        (command,) = re.findall(r"^ExecReload=(.*)", unit, re.M)
        subprocess.run(command.replace("$MAINPID", str(server.process.pid)).split(), check=True)
        server.wait(lambda: "reloaded" in server.logged())

    def test_the_page_and_its_websocket_work_behind_nginx(self):
        server = self.start()
        cert, key = self.certificate()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        site = (SOURCES / "deploy" / "nginx.conf").read_text()
        for old, new in [(r"listen 443", f"listen 127.0.0.1:{port}"), (r" *listen \[.*", ""),
                         (":8080", f":{server.http}"), (r"\S*fullchain.pem", str(cert)),
                         (r"\S*privkey.pem", str(key))]:
            site = re.sub(old, new, site)
        folders = "".join(f"{kind}_temp_path {self.folder};"
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        config = self.file("nginx.conf", f"daemon off; master_process off; pid {self.folder}/pid; "
                                         f"events {{}} http {{ access_log off; {folders} {site} }}")
        nginx = subprocess.Popen([NGINX, "-e", "stderr", "-p", self.folder, "-c", config])
        self.addCleanup(nginx.wait)
        self.addCleanup(nginx.kill)
        deadline = time.monotonic() + PATIENCE
        while not (self.folder / "pid").exists() and nginx.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)

        ann = server.client()
        server.tls, server.url = ssl.create_default_context(cafile=cert), f"https://127.0.0.1:{port}"
        self.assertEqual([server.get(path)[0] for path in ("/", "/metrics")], [200, 403])
        self.assertEqual(server.websocket(port=port, Origin="https://example.org").status, 403)
        server.websocket("nick=wes", port=port, Origin=server.url).send("say", text="hi")
        self.assertEqual(ann.said(), ["[lobby] wes: hi"])
