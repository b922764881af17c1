"""One Python file as a rule sees it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from portfix.core.model import Span, Truth
from portfix.languages.literals import KernelString
from portfix.languages.python import cst, kernels, vendor
from portfix.languages.python.names import NamedModule
from portfix.platforms.target import Vendor

if TYPE_CHECKING:
    from portfix.config.settings import Settings
    from portfix.core.source import Source
    from portfix.languages.cpp.file import CppFile, CppProject


class PythonFile(NamedModule):
    def __init__(self, source: Source, settings: Settings, cpp: CppProject | None = None) -> None:
        super().__init__(source, settings)
        self._cpp = cpp

    def sources_containing(self, text: str) -> Iterator[CppFile]:
        """The C++ files in this file's folder, or below it, that hold some text."""
        if self._cpp:
            for path in self._cpp.graph.holding(text, self.path):
                if path.is_relative_to(self.path.parent):
                    yield self._cpp.file(path)

    def setting(self, node: cst.BaseExpression) -> str | None:
        """The full name of what an expression holds, if PyTorch sets it for one vendor only, as it does `CUDA_HOME`."""
        return vendor.setting(self, node)

    def truth(self, test: cst.BaseExpression, on: Vendor = Vendor.AMD) -> Truth:
        """Whether a condition holds on a vendor's build of PyTorch."""
        return vendor.truth(self, test, on)

    def is_live(self, node: cst.CSTNode, on: Vendor = Vendor.AMD) -> Truth:
        """Whether a place is reached, going by the conditions round it and the exits before it."""
        return vendor.is_live(self, node, on)

    def is_entered(self, parent: cst.CSTNode, child: cst.CSTNode, on: Vendor = Vendor.AMD) -> Truth:
        """One step of `is_live`: whether a child is reached, given that its parent is."""
        return vendor.is_entered(self, parent, child, on)

    def is_amd_only(self, node: cst.CSTNode) -> bool:
        return self.is_live(node).possible and not self.is_live(node, Vendor.NVIDIA).possible

    def is_passed(self, statement: cst.CSTNode, on: Vendor = Vendor.AMD) -> Truth:
        """Whether control goes on after a statement or a block, as it does not after `raise` or `return`."""
        return vendor.is_passed(self, statement, on)

    @cached_property
    def kernel_strings(self) -> list[KernelString]:
        return kernels.find(self)

    @property
    def unread_kernels(self) -> list[Span]:
        return kernels.unread(self)
