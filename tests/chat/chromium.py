"""Drives a headless Chromium over its DevTools pipe."""

import base64
import json
import os
import socket
import subprocess
import time

from rig import PATIENCE

PROGRAM = os.environ.get("CHROMIUM", "chromium")


class Chromium:
    def __init__(self, test):
        self.pipe, theirs = socket.socketpair()
        self.pipe.settimeout(PATIENCE)
        self.process = subprocess.Popen(
            # It reads commands from descriptor 3 and answers on 4.
            ["sh", "-c", 'exec "$@" 3<&0 4>&0', "sh", PROGRAM, "--headless", "--remote-debugging-pipe",
             "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", "--no-proxy-server", "--lang=en-GB",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             f"--user-data-dir={test.folder / 'chromium'}",
             *(["--no-sandbox"] if os.geteuid() == 0 else [])],
            stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        theirs.close()
        self.unread = b""
        self.calls = 0
        self.complaints = []  # exceptions, and whatever the Content-Security-Policy blocked
        test.addCleanup(self.close)

    def close(self):
        try:
            self.call("Browser.close")
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.pipe.close()

    def receive(self):
        while b"\0" not in self.unread:
            data = self.pipe.recv(1 << 20)
            assert data, f"{PROGRAM} is missing, or has crashed"
            self.unread += data
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, session=None, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        self.pipe.sendall(json.dumps(request | ({"sessionId": session} if session else {})).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            source = message.get("params", {}).get("entry", {}).get("source")
            if message.get("method") == "Runtime.exceptionThrown" or source == "security":
                self.complaints.append(message)
        assert "error" not in message, message
        return message["result"]


class Browser:
    """A page with cookies and storage of its own."""

    def __init__(self, chromium, url, width, height, scheme):
        self.chromium = chromium
        context = chromium.call("Target.createBrowserContext")
        target = chromium.call("Target.createTarget", url="about:blank", **context)
        self.session = chromium.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self.call("Runtime.enable")
        self.call("Log.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=width < 600)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=url)

    def call(self, method, **params):
        return self.chromium.call(method, self.session, **params)

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                self.photograph("failure")
                raise AssertionError(self.value("document.body.innerText"), self.chromium.complaints)
            time.sleep(0.02)

    def wait_for(self, selector, text):
        self.wait(lambda: any(text in each for each in self.texts(selector) or []))

    def type(self, text):
        """Puts it where the focus is, all at once, as a paste does."""
        self.call("Input.insertText", text=text)

    def enter(self, text, shift=False):
        """Types where the focus is, and presses Enter."""
        self.type(text)
        key = {"key": "Enter", "windowsVirtualKeyCode": 13, "modifiers": 8 if shift else 0}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r", **key)
        self.call("Input.dispatchKeyEvent", type="keyUp", **key)

    def click(self, selector):
        x, y = self.value(f"(r => [r.x + r.width / 2, r.y + r.height / 2])"
                          f"(document.querySelector({selector!r}).getBoundingClientRect())")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def photograph(self, name):
        """Saves a screenshot, if CHAT_SCREENSHOTS names a folder."""
        if folder := os.environ.get("CHAT_SCREENSHOTS"):
            with open(os.path.join(folder, name + ".png"), "wb") as file:
                file.write(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
