"""Headless Chromium, driven through its DevTools protocol on a pipe."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

OPTIONS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]
# Chromium takes messages on descriptor 3 and answers on 4.
REDIRECT = 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1'
FAULTS = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"}


class Tab:
    """One tab. A console message, an exception, a dialog or a request to the network fails."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.unread = b""
        self.address = ""
        self.is_loaded = False
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        assert method not in FAULTS and method != "Page.javascriptDialogOpening", message
        if method == "Network.requestWillBeSent":
            url = message["params"]["request"]["url"]
            assert url == self.address or url.startswith("data:"), url
        self.is_loaded |= method == "Page.loadEventFired"
        return message

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def open(self, page: Path) -> None:
        self.address = page.resolve().as_uri()
        self.is_loaded = False
        self.call("Page.navigate", url=self.address)
        while not self.is_loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        outcome = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def emulate(self, width: int, media: str = "screen", theme: str = "light") -> None:
        self.call("Emulation.setScrollbarsHidden", hidden=True)
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)


@contextmanager
def tab() -> Iterator[Tab]:
    """A tab of a new Chromium, which is found on PATH."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH"
    # As root, Chromium does not start with its sandbox.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = [*OPTIONS, f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])]
        command = ["sh", "-c", REDIRECT, "sh", program, *options]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                yield Tab(process)
            finally:
                process.terminate()
