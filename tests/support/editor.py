"""An editor for tests. It shares no code with the server, so that it counts lines and columns for itself."""

import json
import queue
import re
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

PATIENCE = 120
ABLE = {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
    "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
}
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class DeclinedError(Exception):
    pass


class Editor:
    def __init__(self, folder, *options, abilities=ABLE, **initialization):
        command = [sys.executable, "-m", "portfix", "server", *map(str, options)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, cwd=folder, **pipes)
        self.texts, self.versions, self.published, self.shown = {}, {}, {}, []
        self._messages, self._numbers = queue.SimpleQueue(), count(1)
        threading.Thread(target=self._listen, daemon=True).start()
        greeting = {"processId": None, "rootUri": folder.as_uri(), "capabilities": abilities, **initialization}
        self.encoding = self.request("initialize", greeting)["capabilities"]["positionEncoding"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                self.request("shutdown", None)
                self.notify("exit", None)
                assert self.process.wait(PATIENCE) == 0
                assert b"Traceback" not in self.process.stderr.read()
        finally:
            self.process.kill()
            self.process.wait()

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self._messages.put(json.loads(self.process.stdout.read(int(header.split()[1]))))
        self._messages.put(None)

    def _receive(self):
        message = self._messages.get(timeout=PATIENCE)
        assert message, self.process.stderr.read().decode()
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[_path_of(message["params"]["uri"])] = message["params"]
        elif message.get("method") == "window/showMessage":
            self.shown.append(message["params"]["message"])
        return message

    def notify(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, params, meanwhile=lambda: None):
        number = next(self._numbers)
        self.notify(method, params, id=number)
        meanwhile()
        while (message := self._receive()).get("id") != number:
            pass
        if "error" in message:
            raise DeclinedError(message["error"]["message"])
        return message["result"]

    def type(self, path, text):
        """Opens the file if need be, and puts in the text."""
        is_open = path in self.texts
        self.texts[path], self.versions[path] = text, next(self._numbers)
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        if is_open:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": "", "text": text}})

    def open(self, path):
        self.type(path, path.read_bytes().decode("utf-8-sig"))
        return self.diagnostics(path)

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def diagnostics(self, path):
        while self.published.get(path, {}).get("version") != self.versions[path]:
            self._receive()
        return self.published[path]["diagnostics"]

    def wait_for(self, path, *rules):
        """Until the server comes by itself to find just these."""
        while [item.get("code") for item in self.published[path]["diagnostics"]] != list(rules):
            self._receive()

    def offers(self, path, where, only=None):
        context = {"diagnostics": [], **({"only": only} if only else {})}
        asked = {"textDocument": {"uri": path.as_uri()}, "range": where, "context": context}
        return self.request("textDocument/codeAction", asked)

    def offer(self, path, diagnostic, words):
        return next(offer for offer in self.offers(path, diagnostic["range"]) if words in offer["title"])

    def choose(self, offer):
        """As editors do, it opens the other files that the edit changes."""
        edit = offer.get("edit") or self.request("codeAction/resolve", offer)["edit"]
        for uri, edits in edit.get("changes", {}).items():
            self._change(_path_of(uri), edits)
        for step in edit.get("documentChanges", ()):
            if step.get("kind") == "create":
                _path_of(step["uri"]).parent.mkdir(parents=True, exist_ok=True)
                _path_of(step["uri"]).touch(exist_ok=False)
                continue
            path = _path_of(step["textDocument"]["uri"])
            assert step["textDocument"]["version"] == (self.versions[path] if path in self.texts else None)
            self._change(path, step["edits"])

    def _change(self, path, edits):
        old = text = self.texts[path] if path in self.texts else path.read_bytes().decode("utf-8-sig")
        for edit in reversed(edits):
            start, end = (self._offset(old, edit["range"][side]) for side in ("start", "end"))
            text = text[:start] + edit["newText"] + text[end:]
        self.type(path, text)

    def marked(self, path, diagnostic):
        start, end = (self._offset(self.texts[path], diagnostic["range"][side]) for side in ("start", "end"))
        return self.texts[path][start:end]

    def _offset(self, text, position):
        start = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))][position["line"]]
        codec, size = _UNITS[self.encoding]
        line = re.match(r"[^\r\n]*", text[start:])[0].encode(codec)
        return start + len(line[: position["character"] * size].decode(codec))

    def save_all(self):
        for path, text in self.texts.items():
            path.write_bytes(text.encode())


def _path_of(uri):
    return Path(url2pathname(urlparse(uri).path))
