"""What portfix asks of git. The working tree and the index are never touched."""

from __future__ import annotations

import codecs
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.patch.mail import Author
from portfix.workspace.reading import repository_top

_HUNK = re.compile(rb"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
_PLAIN_DIFF = (
    *("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--no-prefix", "--text", "--find-renames"),
    *("--unified=0", "--inter-hunk-context=0", "--ignore-cr-at-eol", "--ignore-submodules"),
    *("--output-indicator-new=>", "--output-indicator-old=<"),  # So that no line of a file looks like a header.
)


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def around(cls, folder: Path, option: str) -> Git:
        top = repository_top(folder)
        if top is None:
            raise PortfixError(f"{option} needs a git repository, and this is in none", folder)
        return cls(top)

    def _run(self, *arguments: str, feed: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **env}
        try:
            # A tree that is only opened must not have its monitor run, which is any command in its `.git/config`.
            command = ["git", "-c", "core.quotePath=true", "-c", "core.fsmonitor=", *arguments]
            done = subprocess.run(command, cwd=self.folder, input=feed, env=environment, capture_output=True)
        except OSError as error:
            raise PortfixError.from_os("run git", error, self.folder) from None
        if done.returncode:
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise PortfixError(f"git {arguments[0]} failed: {last}", self.folder)
        return done.stdout

    def _ask(self, *arguments: str) -> str | None:
        try:
            return self._run(*arguments).decode(errors="replace").strip()
        except PortfixError:
            return None

    def _paths(self, *arguments: str) -> list[Path]:
        return [self.folder / os.fsdecode(name) for name in self._run(*arguments).split(b"\0") if name]

    def _commit(self, revision: str) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def author(self) -> Author | None:
        found = re.fullmatch(r"(.*) <(.*)> (\d+) ([+-]\d{4})", self._ask("var", "GIT_AUTHOR_IDENT") or "")
        if not found:
            return None
        zone = datetime.strptime(found[4], "%z").tzinfo
        return Author(found[1], found[2], datetime.fromtimestamp(int(found[3]), zone))

    def untracked(self) -> list[Path]:
        return self._paths("ls-files", "-z", "--others", "--exclude-standard")

    def ignored(self) -> set[str]:
        """A folder stands for all that is in it."""
        return set(
            map(str, self._paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))
        )

    def tracks(self, path: Path) -> bool:
        return bool(self._ask("--literal-pathspecs", "ls-files", "--", str(path)))

    def is_submodule(self, folder: Path) -> bool:
        return (self._ask("--literal-pathspecs", "ls-files", "--stage", "--", str(folder)) or "").startswith("160000")

    def stored_as_utf8(self, paths: Iterable[Path]) -> set[Path]:
        """Those to which a checkout gives another encoding."""
        asked = b"\0".join(map(os.fsencode, paths))
        rows = self._run("check-attr", "-z", "--stdin", "working-tree-encoding", feed=asked).split(b"\0")
        values = zip(rows[::3], rows[2::3], strict=False)
        return {Path(os.fsdecode(name)) for name, value in values if value not in (b"unspecified", b"unset")}

    def uncommitted(self) -> set[Path]:
        if self._commit("HEAD") is None:
            return set()
        rows = self._run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split(b"\0")
        return {self.folder / os.fsdecode(row[3:]) for row in rows if row}

    def stored_with_lf(self) -> set[Path]:
        """The files to which a checkout has given CRLF."""
        rows = (row.partition(b"\t") for row in self._run("ls-files", "-z", "--eol").split(b"\0"))
        converted = ([b"i/lf", b"w/crlf"], [b"i/lf", b"w/-text"])  # The second is UTF-16.
        return {self.folder / os.fsdecode(name) for ends, _, name in rows if ends.split()[:2] in converted}

    def changed_lines(self, revision: str) -> dict[Path, list[range]]:
        """The working tree's lines that are new since it parted from a revision."""
        commit = self._commit(revision)
        if commit is None:
            raise PortfixError(f"--diff-base: git knows no commit `{revision}`; a shallow clone may have to fetch it")
        base = self._ask("merge-base", commit, "HEAD") or commit
        changed: dict[Path, list[range]] = defaultdict(list)
        path = self.folder
        # Unlike `git diff`, this never refreshes the index.
        for line in self._run("diff-index", *_PLAIN_DIFF, base, "--").split(b"\n"):
            if line.startswith(b"+++ "):
                name = line[4:].removesuffix(b"\t")
                path = self.folder / os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name[:1] == b'"' else name)
            elif (hunk := _HUNK.match(line)) and hunk[2] != b"0":
                changed[path].append(range(int(hunk[1]), int(hunk[1]) + int(hunk[2] or 1)))
        return dict(changed)

    def check_new_branch(self, name: str) -> None:
        if name.startswith("-") or name == "HEAD" or self._ask("check-ref-format", f"refs/heads/{name}") is None:
            raise PortfixError(f"--branch: `{name}` is no name for a branch")
        if self._commit(f"refs/heads/{name}"):
            raise PortfixError(f"--branch: `{name}` exists already")
        if self._commit("HEAD") is None:
            raise PortfixError("--branch needs a commit to start from", self.folder)

    def make_branch(self, name: str, commits: Iterable[tuple[str, bytes]]) -> None:
        """From HEAD, with a commit for each message and diff. They are put together in an index of their own."""
        tip = self._commit("HEAD") or "HEAD"
        with tempfile.TemporaryDirectory(prefix="portfix-") as place:
            own = {"GIT_INDEX_FILE": os.path.join(place, "index")}
            self._run("read-tree", tip, env=own)
            for message, diff in commits:
                try:
                    self._run("apply", "--cached", "--whitespace=nowarn", feed=diff, env=own)
                except PortfixError as error:
                    raise PortfixError(f"--branch: commit your own changes first ({error.cause})") from None
                tree = self._run("write-tree", env=own).decode().strip()
                tip = self._run("commit-tree", tree, "-p", tip, feed=message.encode()).decode().strip()
        self._run("update-ref", "-m", "portfix patches", f"refs/heads/{name}", tip, "")
