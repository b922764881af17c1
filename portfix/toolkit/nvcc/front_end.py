"""Has clang's front end turn a source into IR. Where it rejects what nvcc accepts, it reads mended copies."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from . import diagnostics, mends, precompiled, processes, spaces, stubs, symbols, unused_templates
from .clang import SYSTEM_FOLDER_OPTIONS, is_before_17
from .diagnostics import Diagnostic
from .fixes import Copies
from .overlay import Edit, Overlay, Use

_Mends = dict[str, Callable[[Diagnostic, Overlay], Iterator[Edit]]]
"""By the start of clang's message. The first that has edits for an error is taken."""

_OF_THE_TEXT: _Mends = {
    r"(missing|use) 'template' keyword": mends.missing_template,
    r"reference to (overloaded|non-static member) function ": mends.template_read_as_comparison,
    r"missing 'typename' prior to": mends.missing_typename,
    r"explicit qualification required to use member": mends.missing_this,
    r"expected expression|initializer list cannot be used": mends.braces_in_a_launch,
    r"out-of-line definition of .* in namespace ": mends.template_defined_from_outside,
    r"default argument references parameter": mends.default_names_its_parameter,
    r"default arguments cannot be added to an out-of-line": mends.default_outside_the_class,
    r"reference to '\w+' is ambiguous": mends.namesake_in_the_standard_library,
    r"use of undeclared identifier 'cub'": mends.cub_without_its_header,
    r"__shared__ variable .* cannot be 'extern'": mends.extern_shared_of_known_size,
    r"initialization is not supported for __shared__": mends.shared_with_a_constructor,
    r"call to function 'operator.* that is neither visible": mends.operator_declared_later,
    r"cannot jump from switch statement": mends.jump_past_a_variable,
    r"cast from pointer to smaller type": mends.pointer_cast_to_int,
    r"(ordered )?comparison between pointer and (zero|integer)": mends.pointer_compared_with_zero,
    r"invalid value .* must be positive|(incompatible|duplicate) directives": mends.unusable_unroll,
    r".*(redefinition |conflicts with|differ only in their return|cannot overload|follows non-static)": mends.collision,
    r".* function '.*' cannot overload ": spaces.redeclared,
    r"out-of-line definition of .* does not match any": spaces.defined_for_another_side,
    r"no function template matches|explicit instantiation of .* does not refer": spaces.instance_without_its_space,
}
_OF_CALLS: _Mends = {
    spaces.WRONG_SIDE: spaces.call_from_both_sides,
    r"no matching |reference to __(host|device)__ function ": spaces.mention_of_the_other_side,
}
_OF_ANY_ERROR: _Mends = {"": unused_templates.set_aside}
_STAGES = (_OF_THE_TEXT, _OF_CALLS, _OF_ANY_ERROR)
"""Each waits until those before it have nothing to do, since its errors may only follow from theirs."""

_MOST_TRIES = 16
_EVERY_ERROR = ("-ferror-limit", "0", "-fmacro-backtrace-limit=0")
_OPERATOR_OF_THE_TOOLKIT = "7portfix7Operand"
"""It is in the mangled name of each operator that include/types/vectors.h gives to vectors."""


class FrontEnd:
    """For the passes of one source. What an earlier pass has needed is mended in the later ones from the start."""

    def __init__(self, ir: Path, copies: Copies) -> None:
        self.overlay = Overlay(ir.parent, copies)
        self.precompiled_files: set[str] = set()
        self.messages = b""
        """Those of the last pass."""
        self._source = ""
        self._is_relocatable = False
        self._has_an_old_standard = False
        self._system_folders: tuple[str, ...] = ()
        self._stubbed_device_ir = ""
        self._ir = ir

    def ir_of(self, command: list[str], source: str) -> str:
        self._source = source
        self._is_relocatable = "-fgpu-rdc" in command
        self._has_an_old_standard = any(word.startswith("-std=") and is_before_17(word) for word in command)
        folders = precompiled.values_of(command, SYSTEM_FOLDER_OPTIONS)
        self._system_folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
        is_for_a_gpu = "-fcuda-is-device" in command
        if not is_for_a_gpu:
            self.overlay.remove(edit for edit in self.overlay.edits if edit.use is Use.ONE_SIDE)
        text = self._mended(command)
        if not is_for_a_gpu:
            text = self._with_every_kernel(command, text)
        text = self._with_own_operators(command, text)
        stubbed = stubs.with_stubs(text)
        if is_for_a_gpu and any(edit.use is Use.ONE_SIDE for edit in self.overlay.edits):
            self._stubbed_device_ir = stubbed
        elif self._stubbed_device_ir:
            self._refuse_lost_symbols(stubbed)
        return stubbed

    def messages_with(self, command: list[str]) -> bytes:
        """What the last pass says under other options."""
        return self._run(command)[1]

    def ir_with_lines(self, command: list[str]) -> str:
        """That of the last pass, with the place of each instruction."""
        self._run(command, "-debug-info-kind=line-tables-only")
        return self._ir.read_text(encoding="latin-1")

    def _with_every_kernel(self, command: list[str], host_ir: str) -> str:
        """clang drops a kernel template in silence if an error that it has put off spoils the instance."""
        if not symbols.kernels_without_a_body(host_ir):
            return host_ir
        at_once = [word for word in command if word != "-fgpu-defer-diag"]
        _, messages = self._run(at_once, "-w", *_EVERY_ERROR)
        for error in diagnostics.errors_in(messages):
            self.overlay.add(spaces.kernel_for_the_gpu_alone(error, self.overlay))
        host_ir = self._mended(command)
        lost = symbols.kernels_without_a_body(host_ir)
        if lost:
            _, messages = self._run(at_once, "-w")
            cause = f"{self._source}: error: an error above keeps the kernel {lost[0]} from being compiled\n"
            processes.report(1, messages + os.fsencode(cause))
        return host_ir

    def _refuse_lost_symbols(self, host_ir: str) -> None:
        lost = stubs.lost_on_the_gpu(host_ir, self._stubbed_device_ir)
        if lost:
            message = (
                f"{self._source}: error: {lost[0]} is used only by a host function that device code calls. "
                "Put that call under `#ifndef __CUDA_ARCH__`\n"
            )
            processes.report(1, os.fsencode(message))

    def _with_own_operators(self, command: list[str], text: str) -> str:
        uses = text.count(_OPERATOR_OF_THE_TOOLKIT)
        if not uses:
            return text
        # Where a template finds no operator, nvcc takes one that the project declares later. Here it has found ours.
        # Late parsing also lets a later overload of any other function win, so it is kept only where it is needed.
        processes.report(*self._run(command, "-fdelayed-template-parsing", "-w"))
        parsed_late = self._ir.read_text(encoding="latin-1")
        return parsed_late if parsed_late.count(_OPERATOR_OF_THE_TOOLKIT) != uses else text

    def _mended(self, command: list[str]) -> str:
        inherited = self.overlay.edits
        status, messages = first = self._run(command)
        tried: set[Edit] = set()
        warnings: dict[bytes, None] = {}
        for _ in range(_MOST_TRIES):
            errors = diagnostics.errors_in(messages) if status else []
            if not self._mend(errors, tried):
                break
            warnings.update(dict.fromkeys(spaces.warnings_for(errors)))
            status, messages = self._run(command, *_EVERY_ERROR)
        text = "" if status else self._ir.read_text(encoding="latin-1")
        if status or stubs.calls_the_other_side(text):
            # The user is shown the errors that are left, and none that a mend has brought.
            self.overlay.remove(self._without_success(diagnostics.errors_in(messages)))
            processes.report(*(first if self.overlay.edits == inherited else self._run(command)))
            processes.report(1, first[1])
        self._offer_edits()
        self.messages = messages
        processes.report(0, messages if "-w" in command else b"".join([*warnings, messages]))
        return text

    def _mend(self, errors: list[Diagnostic], tried: set[Edit]) -> bool:
        """Whether another try has a chance."""
        if not errors or any(map(self._is_final, errors)):
            return False
        used = unused_templates.found_used(errors, self.overlay)
        self.overlay.remove(used)
        if used:
            return tried.isdisjoint(used)  # Another pass may have had an error there that this one has not.
        for stage in _STAGES:
            edits = [edit for error in errors for edit in self._edits_for(error, stage) if edit not in tried]
            if edits:
                self.overlay.add(edits)
                tried.update(edits)
                return True
        return False

    def _is_final(self, error: Diagnostic) -> bool:
        at = self.overlay.cursor_at(error.places[0])
        is_demanded = at is not None and ((at - 1).text, at.text) == ("#", "error")
        # With separable compilation, such a variable may be another unit's.
        is_linked = self._is_relocatable and error.message.endswith("cannot be 'extern'")
        # The source is then compiled again, as C++17.
        needs_17 = self._has_an_old_standard and self._is_of_the_system(os.path.realpath(error.places[0].path))
        return error.is_fatal or is_demanded or is_linked or needs_17

    def _edits_for(self, error: Diagnostic, stage: _Mends) -> list[Edit]:
        for message, mend in stage.items():
            edits = list(mend(error, self.overlay)) if re.match(message, error.message) else []
            if edits:
                return edits
        return []

    def _without_success(self, errors: list[Diagnostic]) -> list[Edit]:
        """The edits on a line that an error still leads to. Without errors, those that have let a wrong call pass."""
        if not errors:
            return [edit for edit in self.overlay.edits if stubs.UNCALLED in edit.text]
        places = [place for error in errors for item in (error, *error.notes) for place in item.places]
        lines = {(os.path.realpath(place.path), place.line) for place in places}
        return [edit for edit in self.overlay.edits if (edit.path, self.overlay.line_before(edit)[0]) in lines]

    def _offer_edits(self) -> None:
        for edit in self.overlay.edits:
            if edit.use is Use.EVERYWHERE:
                processes.note_edit(edit.path, *self.overlay.line_before(edit), edit.text)

    def _run(self, command: list[str], *options: str) -> tuple[int, bytes]:
        step = [*options, *self.overlay.options(), "-emit-llvm", "-disable-llvm-passes", "-o", str(self._ir)]
        step += ["-x", "hip", self._source]
        if any(self._is_of_the_system(edit.path) for edit in self.overlay.edits):  # It may be precompiled.
            done = processes.quietly([*command, *step])
        else:
            with precompiled.headers_for(command) as faster:
                self.precompiled_files.update(precompiled.files_read_for(faster))
                done = processes.quietly([*faster, *step])
        return done.returncode, done.stderr

    def _is_of_the_system(self, path: str) -> bool:
        return path.startswith(self._system_folders) or diagnostics.is_of_hip(path)
