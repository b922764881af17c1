"""Macros that stand for a test of `__CUDA_ARCH__`, such as `HAVE_FP16`."""

from portfix.api import Conditional, CppFile, Directive, Macro

from .arch_branches import knows_of_amd
from .arch_terms import ARCH


def feature_macro(chain: Conditional, file: CppFile) -> Macro | None:
    """The definition that a chain's first test depends on, if `__CUDA_ARCH__` decides it and AMD was not thought of."""
    if not file.memo(feature_macro, lambda: any(item.source.holds(ARCH.encode()) for item in (file, *file.headers))):
        return None
    for token in chain.branches[0].directive.tokens:
        if not token.is_word:
            continue
        for macro in file.macros_named(token.text, file.nvidia):
            if _is_decided_by_arch(macro):
                return macro
    return None


def _is_decided_by_arch(macro: Macro) -> bool:
    lines: list[Directive] = [macro]
    for around in macro.outline.branches_around(macro.start_byte):
        lines += [branch.directive for branch in around.conditional.branches]
    return any(word.text == ARCH for line in lines for word in line.tokens) and not knows_of_amd(lines)
