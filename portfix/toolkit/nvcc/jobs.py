"""Runs clang's jobs one by one, so that each pass gets precompiled headers, and its IR NVIDIA's meaning."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from . import (
    arithmetic,
    block_limits,
    captures,
    fixes,
    foreign,
    precompiled,
    processes,
    product_runs,
    recording,
    symbols,
    unreachable,
)
from .fixes import Copies
from .front_end import FrontEnd
from .inputs import Inputs
from .machine import Toolkit
from .record import Unit
from .recording import Seen
from .request import UsageError
from .shifts import WideShifts

IR_FILE = "unit.ll"
"""In the scratch folder. It holds the IR of the last pass."""

_LISTING = "headers-read"
_QUOTED_WORD = re.compile(r'"((?:\\.|[^"\\])*)"')
_DRIVER_MESSAGE = re.compile(rb"(?m)^\S+: (?:fatal )?(warning|error): .*\n")
_NO_REAL_FILE = re.compile(rb"(?<![^ \n])(%b/\S+|/dev/null:?(?!\S))" % fixes.HELPERS.encode())
"""In a dependency file: a helper of the fixed copies, or the empty source of the precompiled headers."""
_ACTIONS = ("-emit-obj", "-emit-llvm-bc", "-emit-llvm", "-S")
_DEVICE_LIBRARY = ("-mlink-builtin-bitcode", "-mlink-bitcode-file")


@dataclass
class Pass:
    """The job that compiles a source for the host, or for one GPU. It ends in `-o OUTPUT -x hip SOURCE`."""

    words: list[str]

    @staticmethod
    def is_one(job: list[str]) -> bool:
        return job[1] == "-cc1" and job[-3:-1] == ["-x", "hip"] and job[-5] == "-o" and bool({*job} & {*_ACTIONS})

    @property
    def is_for_a_gpu(self) -> bool:
        return "-fcuda-is-device" in self.words

    def front_end(self) -> list[str]:
        """Without its action and its files. AMD's device libraries are linked later, so their code stays as it is."""
        words = precompiled.without(self.words[:-5], _DEVICE_LIBRARY)
        return [word for word in words if word not in (*_ACTIONS, "-emit-llvm-uselists")]

    def back_end(self, ir: Path) -> list[str]:
        words = precompiled.without(self.words[:-3], ("-dependency-file",))
        if self._miscompiles_vectorized_loops():
            words = [word for word in words if word != "-vectorize-loops"]
        words = [word for word in words if not word.startswith(block_limits.DEFAULT_BOUND)]  # It would draw a warning.
        return [*words, "-x", "ir", str(ir)]

    def _miscompiles_vectorized_loops(self) -> bool:
        """From gfx10 on, clang before 22 reverses the comparison of two scalars that guards such a loop's stores."""
        is_rdna = any(re.fullmatch(r"gfx1\d.+", gpu) for gpu in precompiled.values_of(self.words, ["-target-cpu"]))
        releases = [Path(folder).name for folder in precompiled.values_of(self.words, ["-resource-dir"])]
        return is_rdna and any(re.match(r"(1\d|2[01])\b", release) for release in releases)

    def optimizer(self, ir: Path, output: Path) -> list[str]:
        """It writes the IR that the back end would turn into machine code."""
        # Where names are discarded, a function of AMD's libraries can come out with one name for two values.
        unwanted = (*_ACTIONS, "-emit-llvm-uselists", "-discard-value-names")
        words = [word for word in self.back_end(ir)[:-5] if word not in unwanted]
        return [*words, "-emit-llvm", "-o", str(output), "-x", "ir", str(ir)]


def compile_in_stages(command: list[str], toolkit: Toolkit, scratch: Path, seen: Seen) -> None:
    """`command` is a HIP compiler's, for one source. `seen` is filled in, also if it fails."""
    jobs = _jobs(command, scratch)
    if seen.unit and fixes.are_made_by(toolkit):
        seen.has_fixes = True
        failure = _failure_with_fixes(jobs, _inputs_of(seen.unit, jobs, toolkit, scratch), toolkit, scratch, seen)
    else:
        failure = _failure_of(jobs, {}, scratch, seen)
        if failure and seen.unit and not fixes.has_rules(toolkit):
            failure.messages += foreign.note_on(failure.messages, seen.unit.source, toolkit)
    if failure:
        raise failure


def _failure_with_fixes(
    jobs: list[list[str]], inputs: Inputs, toolkit: Toolkit, scratch: Path, seen: Seen
) -> processes.CommandError | None:
    copies = fixes.copies_for(inputs.unit, toolkit)
    while True:
        failure = _failure_of(jobs, copies, scratch, seen)
        needed = fixes.copies_for(inputs.unit, toolkit) if inputs.add(seen.files) else copies
        if needed == copies:
            return failure
        copies = needed


def copies_of(unit: Unit, command: list[str], toolkit: Toolkit, scratch: Path) -> Copies:
    """Those that a compile would read."""
    if not fixes.are_made_by(toolkit):
        return {}
    return fixes.copies_for(_inputs_of(unit, _jobs(command, scratch), toolkit, scratch).unit, toolkit)


def _inputs_of(unit: Unit, jobs: list[list[str]], toolkit: Toolkit, scratch: Path) -> Inputs:
    inputs = Inputs(unit, [Pass(words).front_end() for words in jobs if Pass.is_one(words)], toolkit)
    inputs.find(scratch / _LISTING)
    return inputs


def _failure_of(jobs: list[list[str]], copies: Copies, scratch: Path, seen: Seen) -> processes.CommandError | None:
    try:
        _run(jobs, copies, scratch, seen)
    except processes.CommandError as error:
        return error
    return None


def _run(jobs: list[list[str]], copies: Copies, scratch: Path, seen: Seen) -> None:
    ir, device_ir = scratch / IR_FILE, ""
    front_end, shifts = FrontEnd(ir, copies), WideShifts()
    last_pass = [words for words in jobs if Pass.is_one(words)][-1]
    for words in jobs:
        if not Pass.is_one(words):
            processes.run(words)
            continue
        job = Pass(list(words))
        text = _ir_of(job, front_end, scratch / _LISTING, seen)
        shifts.note_pass(job.front_end(), front_end, text)
        if words is last_pass:
            shifts.refuse_those_of_constants()
        job.words[2:2] = front_end.overlay.options()
        if job.is_for_a_gpu:
            device_ir = text
        else:
            _refuse_other_captures(job, text, device_ir)
        _compile(job, text, ir)


def _jobs(command: list[str], scratch: Path) -> list[list[str]]:
    listing = processes.quietly([*command, "-###"], {**os.environ, "TMPDIR": str(scratch)})
    messages = list(_DRIVER_MESSAGE.finditer(listing.stderr))
    if listing.returncode and not messages:
        processes.report(listing.returncode, listing.stderr)
    has_failed = any(message[1] == b"error" for message in messages)
    processes.report(listing.returncode or has_failed, b"".join(message[0] for message in messages))
    lines = [line for line in os.fsdecode(listing.stderr).splitlines() if line.startswith(' "')]
    jobs = [[re.sub(r"\\(.)", r"\1", word) for word in _QUOTED_WORD.findall(line)] for line in lines]
    if not any(map(Pass.is_one, jobs)):
        raise UsageError(f"`{command[0]} -###` lists no job that compiles HIP; HIPCC has to be hipcc or a clang")
    return jobs


def _ir_of(job: Pass, front_end: FrontEnd, listing: Path, seen: Seen) -> str:
    listing.write_bytes(b"")
    options = ["-header-include-file", str(listing)]
    # It would add to the build's dependency file, which the host's pass writes last.
    if job.is_for_a_gpu or "-dependency-file" not in job.words:
        options.append("-sys-header-deps")
    try:
        return front_end.ir_of([*job.front_end(), *options], job.words[-1])
    finally:
        _note(job, [*front_end.precompiled_files, *recording.files_listed_in(listing)], seen)
        for dependencies in precompiled.values_of(job.words, ["-dependency-file"]):
            _keep_only_real_files(Path(dependencies))


def _keep_only_real_files(dependencies: Path) -> None:
    if dependencies.is_file():
        dependencies.write_bytes(_NO_REAL_FILE.sub(b"", dependencies.read_bytes()))


def _note(job: Pass, files: list[str], seen: Seen) -> None:
    seen.files.update(path for path in files if not path.startswith(f"{fixes.HELPERS}/"))
    seen.note_options(job.words)
    if job.is_for_a_gpu:
        seen.gpus.update(precompiled.values_of(job.words, ["-target-cpu"]))


def _compile(job: Pass, text: str, ir: Path) -> None:
    text = _like_nvcc(text, job)
    ir.write_text(text, encoding="latin-1")
    if job.is_for_a_gpu and block_limits.has_products(text):
        ir = _with_cheaper_products(job, text, ir.parent)
    done = processes.quietly(job.back_end(ir))
    if done.returncode:
        refusals = unreachable.explained(done.stderr, text)
        processes.report(bool(refusals), refusals)
        # The IR does not say where in the source an `asm` stands. The job in one piece does.
        processes.run([*job.words[:-4], os.devnull, *job.words[-3:]])
    processes.report(done.returncode, done.stderr)


def _with_cheaper_products(job: Pass, text: str, scratch: Path) -> Path:
    with_calls, optimized = scratch / "products.ll", scratch / "runs.ll"
    with_calls.write_text(product_runs.with_products_as_calls(text), encoding="latin-1")
    done = processes.quietly(job.optimizer(with_calls, optimized))
    if done.returncode:
        processes.report(done.returncode, done.stderr)
    text = optimized.read_text(encoding="latin-1")
    if not any(word.startswith(block_limits.DEFAULT_BOUND) for word in job.words):
        text = block_limits.with_room_for_large_tiles(text)
    optimized.write_text(product_runs.with_one_test_for_each_run(text), encoding="latin-1")
    return optimized


def _like_nvcc(ir: str, job: Pass) -> str:
    if job.is_for_a_gpu:
        ir = arithmetic.as_on_nvidia(ir)
        ir = symbols.with_one_dynamic_shared_array(ir)
        return symbols.with_one_name_for_each_static(ir)
    ir = arithmetic.as_on_the_host(ir)
    ir = symbols.with_noted_kernels(ir)
    ir = symbols.with_early_registration(ir)
    if "-fgpu-rdc" not in job.words:
        ir = symbols.with_own_kernel_templates(ir)
    return ir


def _refuse_other_captures(host: Pass, host_ir: str, device_ir: str) -> None:
    kernels = captures.kernels_that_differ(host_ir, device_ir)
    if kernels:
        message = (
            f"{host.words[-1]}: error: a lambda that is handed to the kernel {kernels[0]} has other captures on the "
            "host than on the GPU. Name its captures in the place of `[=]`\n"
        )
        processes.report(1, os.fsencode(message))
