"""Gives matrix products that follow each other one test of whether the whole wave takes part.

include/shared/mfma.inc tests that for each product, and LLVM shares no shuffle across a branch. But the active lanes
cannot change inside a basic block. So the products stay calls while LLVM inlines and unrolls the code round them. Then
each run of calls is written twice: for a part of the wave, and for the whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

FUNCTION = "multiply_add_in_wave"
_CALL = re.compile(
    rf"(?m)^  %(?P<name>[\w.]+) = (?P<callee>(?:tail )?call [^<@\n]*(?P<type><4 x \w+>) @\w+{FUNCTION}\w+)"
    r"\(i1 [\w ]*?(?P<test>%[\w.]+)(?P<operands>,.*\))(?: #\d+)?(?P<metadata>, !.*)?$"
)
_FIRST_OPERAND = re.compile(r", (?P<type><4 x \w+>) [^%,<]*(?P<value>%[\w.]+)")
_DEFINITION = re.compile(r"(?m)^(?P<head>define .*)\n(?P<body>(?:[^}\n].*\n|\n)*)")
_ANY_NAME = r'"[^"\n]*"|[-\w.$]+'
_DEFINED = re.compile(rf"(?m)^(?:  %)?({_ANY_NAME})(?: =|:)")
_LOCAL_OR_TEXT = re.compile(rf'(?m)(?:(?<=%)|^)({_ANY_NAME})|"[^"\n]*"')
_NUMBERED_PARAMETER = re.compile(r" %\d+[,)]")
_NAME = re.compile(r"%([\w.]+)")
_LABEL = re.compile(r"([\w.]+):")
_COMES_FROM = re.compile(r"(?<=, %)[\w.]+(?= \])")
_COMPUTATION = re.compile(r"  %([\w.]+) = (?!load|atomicrmw|cmpxchg)")
_LIKELY = '!prof !{!"branch_weights", i32 2000, i32 1}'


def _has_products(ir: str) -> bool:
    return FUNCTION in ir and bool(_CALL.search(ir))


def with_products_as_calls(ir: str) -> str:
    """For the first optimization. The attributes of a call count before those of its function."""
    return _CALL.sub(lambda call: _call_text(call, call["name"], call["test"], f"{call['operands']} noinline"), ir)


def with_one_test_for_each_run(optimized_ir: str) -> str:
    return _DEFINITION.sub(_with_runs, optimized_ir)


def _call_text(call: re.Match[str], name: str, test: str, operands: str) -> str:
    return f"  %{name} = {call['callee']}(i1 {test}{operands}{call['metadata'] or ''}"


@dataclass
class _Run:
    """Products have no effect on memory, so they can wait for those that follow."""

    calls: dict[str, re.Match[str]] = field(default_factory=dict)
    followers: dict[str, str] = field(default_factory=dict)
    """Computations with the results. Both they and the calls go by the name of their own result."""

    def takes(self, line: str) -> bool:
        call = _CALL.match(line)
        if call and self.followers.keys().isdisjoint(_NAME.findall(line)):
            self.calls[call["name"]] = call
            return True
        computation = _COMPUTATION.match(line)
        if computation and self.is_needed_by(line) and " call " not in line:
            self.followers[computation[1]] = line
            return True
        return False

    def is_needed_by(self, line: str) -> bool:
        return any(name in self.calls or name in self.followers for name in _NAME.findall(line))

    def lines(self, end: str) -> Iterator[str]:
        """They close the present block, and open one with the label `end`.

        With `if` and `else`, AMD's back end would keep each addend beside its sum, in twice the registers. So there
        are two `if`s, and the addend passes through the first.
        """
        test = next(iter(self.calls.values()))["test"]
        start, part, between, whole = (f"{end}.{block}" for block in ("start", "part", "between", "whole"))
        yield f"  br label %{start}"
        yield f"{start}:"
        yield f"  br i1 {test}, label %{between}, label %{part}, {_LIKELY}"
        yield f"{part}:"
        for name, call in self.calls.items():
            yield _call_text(call, f"{name}.part", "false", self._renamed(call["operands"], "part"))
        yield f"  br label %{between}"
        yield f"{between}:"
        for name, call in self.calls.items():
            kept = self._addend(call) or "poison"
            yield f"  %{name}.between = phi {call['type']} [ %{name}.part, %{part} ], [ {kept}, %{start} ]"
        yield f"  br i1 {test}, label %{whole}, label %{end}, {_LIKELY}"
        yield f"{whole}:"
        for name, call in self.calls.items():
            operands, addend = self._renamed(call["operands"], "whole"), self._addend(call)
            if addend:
                operands = operands.replace(addend, f"%{name}.between", 1)
            yield _call_text(call, f"{name}.whole", "true", operands)
        yield f"  br label %{end}"
        yield f"{end}:"
        for name, call in self.calls.items():
            yield f"  %{name} = phi {call['type']} [ %{name}.whole, %{whole} ], [ %{name}.between, %{between} ]"
        yield from self.followers.values()

    def _addend(self, call: re.Match[str]) -> str | None:
        """If it is a variable from before the run."""
        first = _FIRST_OPERAND.match(call["operands"])
        if first and first["type"] == call["type"] and first["value"][1:] not in self.calls:
            return first["value"]
        return None

    def _renamed(self, operands: str, side: str) -> str:
        return _NAME.sub(lambda found: f"{found[0]}.{side}" if found[1] in self.calls else found[0], operands)


def _with_runs(definition: re.Match[str]) -> str:
    head, body = definition["head"], definition["body"]
    if not _has_products(body):
        return definition[0]
    written, run = [head], _Run()
    block = str(len(_NUMBERED_PARAMETER.findall(head)))  # Without a label, the first block has the next number.
    last_parts: dict[str, str] = {}
    for line in _with_plain_names(body).splitlines():
        if run.takes(line):
            continue
        # A run that went past an access to memory would keep ever more operands in registers.
        if run.calls and (run.is_needed_by(line) or not _COMPUTATION.match(line)):
            last_parts[block] = f"run.{len(written)}"
            written += run.lines(last_parts[block])
            run = _Run()
            if run.takes(line):
                continue
        label = _LABEL.match(line)
        if label:
            block = label[1]
        written.append(line)
    # A `phi` names the blocks that jump to its own.
    return _COMES_FROM.sub(lambda found: last_parts.get(found[0], found[0]), "\n".join([*written, ""]))


def _with_plain_names(body: str) -> str:
    """Values that have only a number would have to stay in its order, and some names stand in quotes."""
    names = {name: f"local.{number}" for number, name in enumerate(_DEFINED.findall(body))}
    return _LOCAL_OR_TEXT.sub(lambda found: names.get(found[1], found[0]), body)
