from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Node, Severity, add_include, syntax

from ..analyses.includes import includes_a_library, is_provided
from ..analyses.min_max.calls import is_gpu_source
from ..tables import table

_HEADERS = table("std_headers")


class TransitiveStdInclude(CppCodemod):
    """A standard name is used without its header.

    The GPU runtime's headers include some standard ones, and which depends on the vendor and the release. ROCm 7
    no longer brings `<string.h>`, `<thread>`, `<chrono>` or `<memory>`. The fix adds the `#include`.

    The rule is off by default, since a library that portfix cannot see often includes the header.
    """

    name = "transitive-std-include"
    group = "stdlib"
    checks_strings = False
    severity = Severity.WARNING
    enabled_by_default = False
    triggers = tuple({name.removeprefix("std::").encode(): 0 for entry in _HEADERS.values() for name in entry["names"]})
    diagnostics = ("use of undeclared identifier 'strlen'", "no member named 'this_thread' in namespace 'std'")
    reports_unparsed = False
    commit = """Include the standard headers that are used

    Only includes are added.
    """
    examples = (
        Example(
            "#include <hip/hip_runtime.h>\nsize_t size(const char* s) { return strlen(s); }",
            "#include <hip/hip_runtime.h>\n#include <string.h>\nsize_t size(const char* s) { return strlen(s); }",
        ),
        Example.clean("#include <cstring>\nsize_t size(const char* s) { return strlen(s); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not is_gpu_source(file) or file.path.suffix == ".c":
            return
        uses_a_library = includes_a_library(file)
        for header, entry in _HEADERS.items():
            if uses_a_library and entry.get("common"):
                continue
            if is_provided({header, *entry["also"], "bits/stdc++.h"}, file):
                continue
            uses = []
            for name in entry["names"]:
                if use := self._first_use(name, file):
                    uses.append((use, name))
            if uses:
                first, name = min(uses, key=lambda pair: pair[0].start_byte)
                fix = _including(header, first, file)
                yield self.finding(first, f"`{name}` is used, but <{header}> is not included", fix=fix)

    def _first_use(self, name: str, file: CppFile) -> Node | None:
        word = name.removeprefix("std::")
        for use in file.mentions(word):
            if use.type == "field_identifier" or self.is_suppressed(use, file):
                continue
            is_projects_own = file.macros_at(word, use) or file.resolve(use).symbols
            if not is_projects_own and _means(use, name, file):
                return use
        return None


def _including(header: str, use: Node, file: CppFile) -> Fix:
    fix = Fix.safe(add_include(file.outline, f"<{header}>", use.start_byte), title=f"Include <{header}>")
    if not any(include.angled for include in file.outline.includes):
        fix = fix.unsafe_if("the file includes no system header, and may be compiled where there are none")
    if file.is_included_in_a_block:
        fix = fix.unsafe_if("the file is included inside a block, where a system header cannot stand")
    return fix


def _means(use: Node, name: str, file: CppFile) -> bool:
    if use.parent is None:
        return False
    # The `chrono` of `std::chrono::seconds` is no whole name.
    outer = use.parent.parent if syntax.field(use.parent, "scope") == use else None
    written = syntax.qualified_name(outer) if outer and outer.type == "qualified_identifier" else None
    if written:
        return "::".join(written.parts[:2]) == name
    word, external = name.removeprefix("std::"), file.resolve(use).external
    is_the_global_one = name != word and word in external and _is_in_c(word)
    return name in external and not is_the_global_one


def _is_in_c(word: str) -> bool:
    """Under `using namespace std`, such a name is still the global one."""
    return word.startswith(("str", "mem")) or word.endswith("_t")
