"""Drives headless Chromium through its DevTools pipe, on pages that are served on the loopback address."""

import base64
import fcntl
import functools
import http.server
import json
import os
import select
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 600
FLAGS = [
    "--headless=new",
    "--no-sandbox",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-gpu-watchdog",  # A busy machine may take long over a shader.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
    "--window-size=1040,700",
]


class Page:
    def __init__(self, commands: int, replies: int, address: str) -> None:
        self.commands, self.replies = commands, replies
        self.unread = b""
        self.count = 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        self.call("Page.enable")
        self.send("Page.navigate", url=address)
        while self.receive().get("method") != "Page.loadEventFired" or self.evaluate("location.href") != address:
            pass

    def send(self, method: str, **parameters: Any) -> None:
        self.count += 1
        message = json.dumps({"id": self.count, "method": method, "params": parameters, **self.session})
        with open(self.commands, "wb", closefd=False) as pipe:
            pipe.write(message.encode() + b"\0")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            is_ready = select.select([self.replies], [], [], PATIENCE_SECONDS)[0]
            more = os.read(self.replies, 1 << 20) if is_ready else b""
            if not more:
                raise RuntimeError("Chromium has stopped answering")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **parameters: Any) -> Any:
        self.send(method, **parameters)
        while (reply := self.receive()).get("id") != self.count:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def evaluate(self, expression: str) -> Any:
        """The value of a JavaScript expression, awaited."""
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"]["exception"]["description"])
        return reply["result"].get("value")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def open_folder(chromium: str, folder: Path) -> Iterator[Page]:
    """Serves a folder, and opens its index."""
    handler = functools.partial(QuietHandler, directory=str(folder))
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Chromium reads descriptor 3 and writes descriptor 4.
        (their_commands, commands), (replies, their_replies) = os.pipe(), os.pipe()
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (their_commands, their_replies)]
        redirect = f'exec "$@" 3<&{theirs[0]} 4>&{theirs[1]}'
        browser = subprocess.Popen(
            ["bash", "-c", redirect, "-", chromium, *FLAGS, f"--user-data-dir={profile}"],
            pass_fds=theirs,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for end in (their_commands, their_replies, *theirs):
            os.close(end)
        try:
            yield Page(commands, replies, f"http://127.0.0.1:{server.server_port}/")
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
            browser.wait()
            server.shutdown()
            os.close(commands)
            os.close(replies)
