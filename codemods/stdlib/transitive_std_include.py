from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Node, Severity, syntax
from portfix.languages.cpp.preprocessing.placement import add_include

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
            uses = [(use, name) for name in entry["names"] if (use := self._first_use(name, file))]
            if uses:
                use, name = min(uses, key=lambda pair: pair[0].start_byte)
                fix = Fix.safe(add_include(file.outline, f"<{header}>", use.start_byte), title=f"Include <{header}>")
                if not any(include.angled for include in file.outline.includes):
                    fix = fix.unsafe_if("the file includes no system header, and may be compiled where there are none")
                if file.is_included_in_a_block:
                    fix = fix.unsafe_if("the file is included inside a block, where a system header cannot stand")
                yield self.finding(use, f"`{name}` is used, but <{header}> is not included", fix=fix)

    def _first_use(self, name: str, file: CppFile) -> Node | None:
        word = name.removeprefix("std::")
        for use in file.mentions(word):
            parent = use.parent
            if use.type == "field_identifier" or parent is None or self.is_suppressed(use, file):
                continue
            if file.macros_at(word, use) or file.resolve(use).symbols:
                continue
            # The `chrono` of `std::chrono::seconds` is no whole name.
            outer = parent.parent if syntax.field(parent, "scope") == use else None
            written = syntax.qualified_name(outer) if outer and outer.type == "qualified_identifier" else None
            if written:
                is_meant = "::".join(written.parts[:2]) == name
            else:
                external = file.resolve(use).external
                is_meant = name in external and (name == word or word not in external or not _is_in_c(word))
            if is_meant:
                return use
        return None


def _is_in_c(word: str) -> bool:
    """Under `using namespace std`, such a name is still the global one."""
    return word.startswith(("str", "mem")) or word.endswith("_t")
