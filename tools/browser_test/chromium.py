"""Drives headless Chromium through ChromeDriver, with the standard library alone."""

from __future__ import annotations

import base64
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# Far above any healthy wait, so that a busy machine fails no test.
PATIENCE_SECONDS = 300
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
ENTER, ESCAPE, LEFT, DOWN, BACKSPACE = "\ue007", "\ue00c", "\ue012", "\ue015", "\ue003"
JSON = {"content-type": "application/json"}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class DriverError(Exception):
    """ChromeDriver refused a command."""


def until(what: str, probe: Callable[[], T]) -> T:
    """Calls `probe` until it gives something. A page that is being replaced only makes it try again."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    problem: Exception | None = None
    while time.monotonic() < deadline:
        try:
            if value := probe():
                return value
        except (DriverError, urllib.error.URLError) as error:
            problem = error
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}") from problem


def request(method: str, url: str, body: object = None) -> Any:
    data = json.dumps(body or {}).encode() if method == "POST" else None
    try:
        with DIRECT.open(urllib.request.Request(url, data, JSON, method=method), timeout=PATIENCE_SECONDS) as answer:
            return json.load(answer)["value"]
    except urllib.error.HTTPError as error:
        raise DriverError(json.load(error)["value"]["message"]) from None


class Browser:
    """One window. Clicks and keys are real input events; a dialog, as from a script let in, fails the next command."""

    def __init__(self, session: str) -> None:
        self.session = session

    def post(self, path: str, **body: object) -> Any:
        return request("POST", self.session + path, body)

    def devtools(self, command: str, **params: object) -> Any:
        return self.post("/goog/cdp/execute", cmd=command, params=params)

    def open(self, url: str) -> None:
        self.post("/url", url=url)

    def evaluate(self, expression: str, *arguments: object) -> Any:
        return self.post("/execute/sync", script=f"return {expression}", args=arguments)

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector))

    def wait(self, selector: str) -> str:
        """The path of the first element that fits, once there is one."""
        found = until(selector, lambda: self.post("/element", using="css selector", value=selector))
        return f"/element/{found[ELEMENT]}"

    def text(self, selector: str) -> str:
        self.wait(selector)
        return self.texts(selector)[0]

    def shown(self, selector: str) -> bool:
        return bool(self.evaluate("document.querySelector(arguments[0])?.checkVisibility()", selector))

    def click(self, selector: str) -> None:
        element = self.wait(selector)
        self.evaluate("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        self.post(f"{element}/click")

    def double_click(self, selector: str) -> None:
        """Slowly enough for the first click to have had its effect."""
        move = {"type": "pointerMove", "origin": {ELEMENT: self.wait(selector).split("/")[-1]}, "x": 0, "y": 0}
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        steps = [move, *click, {"type": "pause", "duration": 200}, *click]
        self.post("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def type(self, selector: str, text: str) -> None:
        self.post(f"{self.wait(selector)}/value", text=text)

    def press(self, key: str) -> None:
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def resize(self, width: int, height: int) -> None:
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(request("GET", f"{self.session}/screenshot")))

    def pdf(self) -> bytes:
        return base64.b64decode(self.devtools("Page.printToPDF")["data"])

    def errors(self) -> list[str]:
        """Script errors, refusals by the content security policy and failed requests since the last call."""
        return [entry["message"] for entry in self.post("/se/log", type="browser") if entry["level"] == "SEVERE"]


def program(*names: str) -> str:
    for name in names:
        if found := shutil.which(name):
            return found
    raise SystemExit(f"{names[0]} is not on the PATH; on Debian, install chromium and chromium-driver")


@contextmanager
def launch(profile: Path) -> Iterator[Browser]:
    flags = [*FLAGS, f"--user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium will not start as root with its sandbox.
    options = {"binary": program("chromium", "chromium-browser"), "args": flags}
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([program("chromedriver"), f"--port={port}"], stdout=subprocess.DEVNULL) as driver:
        try:
            until("ChromeDriver", lambda: request("GET", f"{url}/status")["ready"])
            wanted = {
                "goog:chromeOptions": options,
                "goog:loggingPrefs": {"browser": "ALL"},
                "timeouts": {"script": PATIENCE_SECONDS * 1000},
            }
            session = request("POST", f"{url}/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            try:
                yield Browser(f"{url}/session/{session}")
            finally:
                request("DELETE", f"{url}/session/{session}")
        finally:
            driver.terminate()
