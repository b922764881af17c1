"""`apply --interactive`: shows each fix, and asks. Nothing is written before the last answer."""

import sys
from pathlib import Path

from portfix.engine.fixing import Proposal
from portfix.engine.helpers import needed
from portfix.report import findings
from portfix.report.diff import coloured_diff
from portfix.report.findings import OutputFormat
from portfix.report.terminal import Painter, printable, shown_path

_ANSWERS = {
    "y": "make this fix",
    "n": "skip it",
    "a": "make it, and all others of this rule",
    "d": "skip it, and all others of this rule",
    "q": "skip all that are left, and write those that were accepted",
}


class Reviewer:
    """A `Veto`."""

    def __init__(self) -> None:
        self._paint = Painter(sys.stderr)
        self._by_place: dict[tuple[Path, str, int], bool] = {}
        """A fix that had to wait for another is proposed again."""
        self._by_rule: dict[str, bool] = {}
        self._has_quit = False

    def __call__(self, proposal: Proposal) -> str | None:
        places = [(source.path, item.rule, item.start_byte) for source, item in proposal.made.findings]
        is_wanted = next((self._by_place[place] for place in places if place in self._by_place), None)
        if is_wanted is None:
            is_wanted = self._decide(proposal)
        self._by_place |= dict.fromkeys(places, is_wanted)
        return None if is_wanted else "you skipped it"

    def _decide(self, proposal: Proposal) -> bool:
        rule = proposal.made.rule
        if rule in self._by_rule or self._has_quit:
            return self._by_rule.get(rule, False)
        self._show(proposal)
        answer = self._ask()
        self._has_quit = answer == "q"
        if answer in "ad":
            self._by_rule[rule] = answer == "a"
        return answer in "ya"

    def _show(self, proposal: Proposal) -> None:
        fix = proposal.made.fix
        lines = ["", findings.render(proposal.made.findings[:1], OutputFormat.CONCISE, self._paint).rstrip()]
        for path, edits in sorted(proposal.edits.items()):
            alone = proposal.files[path].restarted().edited(edits)[0]
            lines += list(coloured_diff(alone, shown_path(path), self._paint))[2:]
        helpers = needed(fix.needs, fix.edits)
        lines.append(printable(fix.title + "".join(f", with {helper.name}" for helper in helpers)))
        if fix.assumption:
            lines.append(f"{self._paint('unsafe', 'yellow')}: {printable(fix.assumption)}")
        print(*lines, sep="\n", file=sys.stderr)

    def _ask(self) -> str:
        while True:
            print(self._paint(f"Make this fix [{','.join(_ANSWERS)},?]? ", "blue"), end="", file=sys.stderr, flush=True)
            line = sys.stdin.buffer.readline().decode(errors="replace") if sys.stdin else ""
            answer = line.strip().lower() if line else "q"
            if answer in (*_ANSWERS, "yes", "no", "all", "quit"):
                return answer[0]
            print(*(f"{key} - {meaning}" for key, meaning in _ANSWERS.items()), sep="\n", file=sys.stderr)
