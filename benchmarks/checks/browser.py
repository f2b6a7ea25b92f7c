"""Opens reports in headless Chromium, and moves every slider to each of its positions.

Usage: python browser.py PAGE...
A console message, an exception, a dialog or a request for anything but the page is a failure.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# With this option, Chromium takes DevTools messages on descriptor 3 and answers on 4.
COMMAND = """exec chromium --headless --no-sandbox --disable-background-networking --disable-gpu \
--remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 >/dev/null 2>&1"""
FAULTS = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"}
MOVE_SLIDERS = """(() => {
  const sliders = document.querySelectorAll("input[type=range]");
  if (document.scripts.length !== Math.min(sliders.length, 1)) throw "text became a script";
  for (const slider of sliders) {
    const figure = slider.closest("figure");
    const frames = [...figure.querySelectorAll("[data-label]")];
    frames.forEach((frame, index) => {
      slider.value = index;
      slider.dispatchEvent(new Event("input"));
      const shown = frames.filter((other) => other.offsetHeight > 0);
      if (shown.length !== 1 || shown[0] !== frame) throw `frame ${index} is not shown alone`;
      if (figure.querySelector("output").value !== frame.dataset.label) throw "wrong label";
    });
  }
  return `"${document.querySelector("h1").textContent}", ${sliders.length} sliders`;
})()"""


class Browser:
    def __init__(self, profile: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["sh", "-c", COMMAND, profile], stdin=pipe, stdout=pipe)
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        text = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium has ended"
            text += byte
        self.events.append(json.loads(text))
        assert self.events[-1].get("method") != "Page.javascriptDialogOpening"
        return self.events[-1]

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def check(self, page: Path) -> str:
        self.events.clear()
        address = page.resolve().as_uri()
        self.call("Page.navigate", url=address)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()
        outcome = self.call("Runtime.evaluate", expression=MOVE_SLIDERS)
        assert "exceptionDetails" not in outcome, outcome
        for event in self.events:
            assert event.get("method") not in FAULTS, event
            if event.get("method") == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"]
                assert url == address or url.startswith("data:"), url
        return str(outcome["result"]["value"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            for page in sys.argv[1:]:
                print(f"{page}: ok, {browser.check(Path(page))}")
        finally:
            browser.process.terminate()
            browser.process.wait()
