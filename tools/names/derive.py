"""Writes the `.tsv` tables of the toolkit from both vendors' headers. Usage: derive.py TOOLCHAINS [FOLDER]"""

import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import declarations
import nvml
import structs
import templates
from matching import HINTS, Matcher

from portfix.toolkit.cuda import RELEASES
from portfix.toolkit.sources import TABLES

FAMILIES = {
    name: entry for name, entry in tomllib.loads((TABLES / "families.toml").read_text()).items() if "cuda" in entry
}
NVIDIAS = re.compile(HINTS["nvidias"])
TOOLCHAINS = Path(sys.argv[1])
NAMES_HEADING = (
    "# Written by `make names`. CUDA's name, its family, its kind, HIP's name, the first ROCm seen to have that."
)
RENUMBERED_HEADING = (
    "# Written by `make names`. An enum's names, and CUDA's number for each constant; after `~`, HIP's is another."
)
CONVERSIONS_HEADING = "# Written by `make names`. A function with a converted enum, its result, and its parameters."
HANDLES_HEADING = (
    "# Written by `make names`. The struct behind a handle, its family and, where HIP's typedef is one of `void*`, "
    "that typedef and CUDA's type."
)
TEMPLATES_HEADING = (
    "# Written by `make names`. NVIDIA's headers that are forwarded, and rocThrust's that ask which system is in use."
)
NVML_HEADING = "# Written by `make names`. What NVML declares: the kind, the name, and its meaning or its types."
# The folders of each CUDA's headers, the newest first. The older ones add what it has dropped.
CUDAS = {
    "13": ("cuda-13-headers", "cuda-library-headers"),
    "12": ("cuda-12-headers",),
    "11": ("cuda-11-headers", "cuda-11-library-headers"),
}
KEPT = tomllib.loads((TABLES / "dialect.toml").read_text())["kept_enums"].split()


class Shown(NamedTuple):
    type: str
    number: int


def nvidia_compiler(version):
    folders = (*CUDAS[version], "opengl-headers")
    return ["clang++-22", "-x", "c++", *(f"-I{TOOLCHAINS / folder}" for folder in folders)]


def nvidia_headers(version, family):
    """Those that are at hand."""
    folders = [TOOLCHAINS / folder for folder in CUDAS[version]]
    return [header for header in FAMILIES[family]["cuda"] if any((folder / header).exists() for folder in folders)]


def nvidia_names():
    """The declaration of each name, and the family of each."""
    cuda, family_of = {}, {}
    for version in CUDAS:
        compiler = nvidia_compiler(version)
        headers = {family: nvidia_headers(version, family) for family in FAMILIES}
        words = {family: declarations.words(compiler, own) for family, own in headers.items()}
        for name, declared in declarations.read(compiler, list(chain(*headers.values()))).items():
            if NVIDIAS.match(name) and not re.search(HINTS["internal"], name):
                family_of.setdefault(name, next(family for family in FAMILIES if name in words[family]))
                known = cuda.setdefault(name, declared)
                known.overloads += [item for item in declared.overloads if item not in known.overloads]
    return cuda, family_of


def hip_names(release):
    return declarations.read(hip_compiler(release), hip_headers(release))


def hip_compiler(release):
    defines = (f"-D{name}" for entry in FAMILIES.values() for name in entry.get("switches", ()))
    return [TOOLCHAINS / f"hipcc-{release}", "--offload-arch=gfx90a", "--cuda-host-only", *defines]


def hip_headers(release):
    include = TOOLCHAINS.parent / f"root-{release}" / "include"
    listed = (header for entry in FAMILIES.values() for header in entry["hip"])
    return [header for header in dict.fromkeys(listed) if (include / header).exists()]


def calls(declared):
    """The argument types of each way to call a function."""
    for parameters in declared.overloads:
        for count in range(sum(not has_default for _, has_default in parameters), len(parameters) + 1):
            yield tuple(kind for kind, _ in parameters[:count])


def errors(compiler, lines):
    command = [*compiler, "-std=c++17", "-w", "-fsyntax-only", "-ferror-limit=0", "-fno-spell-checking", "-"]
    return subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stderr


def rejected(attempts, aliases):
    """Those of the (function, argument types) that the newest HIP does not compile."""
    lines = [f"#include <{header}>" for header in hip_headers(RELEASES[-1])]
    lines += [f"#define {name} {hip}" for name, hip in aliases.items()]
    lines += ["template <class T> __host__ __device__ T given();", '#line 0 "calls"']
    for at, (function, kinds) in enumerate(attempts):
        arguments = ", ".join(f"given<{kind}>()" for kind in kinds)
        lines.append(f"__host__ __device__ void call{at}() {{ (void)sizeof(({function}({arguments}), 0)); }}")
    log = errors(hip_compiler(RELEASES[-1]), lines)
    return {attempts[int(line)] for line in re.findall(r"^calls:(\d+):\d+: error", log, re.M)}


def shown(compiler, headers, arguments):
    """What clang makes of each pair of a type and a number."""
    lines = [f"#include <{header}>" for header in headers]
    lines += ["template <class, long long> struct Show;", '#line 0 "shown"']
    lines += [f"Show<{pair}> shown{at};" for at, pair in enumerate(arguments.values())]
    found = re.findall(r"^shown:(\d+):.*undefined template 'Show<(\w+), (-?\d+)>'", errors(compiler, lines), re.M)
    names = list(arguments)
    return {names[int(line)]: Shown(kind, int(number)) for line, kind, number in found}


def as_nvidia_has_them(constants, types):
    """Each as the newest CUDA that has it does."""
    asked = {name: f"decltype({name}), {name}" for name in constants}
    asked |= {name: f"{name}, 0" for name in types}
    found = {}
    for version in CUDAS:
        headers = [header for family in FAMILIES for header in nvidia_headers(version, family)[:1]]
        missing = {name: pair for name, pair in asked.items() if name not in found}
        found |= shown(nvidia_compiler(version), headers, missing)
    return found


def as_hip_has_them(constants):
    asked = {name: f"int, {hip}" for name, hip in constants.items()}
    return shown(hip_compiler(RELEASES[-1]), hip_headers(RELEASES[-1]), asked)


def renumbered_rows(cuda, chosen):
    """A row for each enum of which HIP numbers some constant otherwise."""
    constants = {name: hip for name, hip in chosen.items() if cuda[name].kind == "constant"}
    types = [name for name in chosen if cuda[name].kind == "type"]
    nvidia, hip = as_nvidia_has_them(constants, types), as_hip_has_them(constants)
    differing = {name for name in hip.keys() & nvidia.keys() if hip[name].number != nvidia[name].number}
    for enum in sorted({nvidia[name].type for name in differing} & chosen.keys()):
        spellings, numbers = [], []
        for name, own in nvidia.items():
            if own.type != enum:
                continue
            if name in constants:
                sign = "~" if name in differing else "="
                numbers.append(f"{own.number}{sign}{name}")
            else:
                spellings.append(name)
        yield f"{' '.join(spellings)}\t{' '.join(numbers)}"


def conversion_rows(cuda, chosen, renumbered, refused):
    """A row for each function that takes or gives a converted enum, in the newest of its forms that HIP takes."""
    enums = set()
    for row in renumbered:
        spellings = row.partition("\t")[0].split()
        if spellings[0] not in KEPT:
            enums.update(spellings)
    for name in sorted(chosen):
        forms = [tuple(kind for kind, _ in parameters) for parameters in cuda[name].overloads]
        if not forms:
            continue
        taken = [form for form in forms if form not in refused[name]]
        types = (cuda[name].result, *(taken or forms)[0])
        if enums.intersection(re.findall(r"\w+", " ".join(types))):
            yield "\t".join((name, *types))


def handle_rows(family_of, handles, untyped):
    rows = [f"{tag}\t{family_of[tag]}" for tag in handles if tag in family_of and not tag.endswith("_t")]
    for twin, (name, tag, pointer) in untyped.items():
        if family_of[name] != "runtime":
            rows.append(f"{tag}\t{family_of[name]}\t{twin}\t{pointer}")
    return sorted(rows)


def choose_types_and_constants(cuda, matcher):
    """HIP's name for all but the functions, which is the likeliest by its spelling."""
    chosen = {}
    for name, declared in cuda.items():
        candidates = matcher.candidates(name, declared)
        if candidates and declared.kind != "function":
            chosen[name] = matcher.as_tag(candidates[0]) if declared.tag == name else candidates[0]
    return chosen


def choose_functions(cuda, matcher, aliases):
    """HIP's name for each function, which is the candidate that takes the most of its calls, and those it refuses."""
    ways = {name: list(dict.fromkeys(calls(item))) for name, item in cuda.items() if item.kind == "function"}
    candidates = {name: matcher.candidates(name, cuda[name]) for name in ways}
    attempts = [attempt for name in ways for attempt in product(candidates[name], ways[name])]
    failed = rejected(list(dict.fromkeys(attempts)), aliases)
    chosen, refusals = {}, {}
    for name in ways:
        if not candidates[name]:
            continue
        best, refused = best_candidate(candidates[name], ways[name], failed)
        if not ways[name] or refused != ways[name]:
            chosen[name], refusals[name] = best, refused
        for kinds in refused:
            print(f"{best} does not take what {name} does: ({', '.join(kinds)})", file=sys.stderr)
    return chosen, refusals


def best_candidate(candidates, ways, failed):
    """The first of those that refuse the fewest calls, and the calls that it refuses."""
    refused = {}
    for candidate in candidates:
        refused[candidate] = [kinds for kinds in ways if (candidate, kinds) in failed]
    best = min(candidates, key=lambda candidate: len(refused[candidate]))
    return best, refused[best]


def name_rows(cuda, family_of, hip, chosen):
    families = list(FAMILIES)
    for name in sorted(cuda, key=lambda name: (families.index(family_of[name]), name)):
        since = next((release for release in RELEASES if chosen.get(name) in hip[release]), "")
        yield "\t".join((name, family_of[name], kind_of(name, cuda[name]), chosen.get(name, ""), since)).rstrip()


def kind_of(name, declared):
    is_status = declared.enum == "cufftResult_t" or (declared.kind == "constant" and re.match(HINTS["status"], name))
    return "status" if is_status else declared.kind


def write_table(path, heading, rows):
    path.write_text("\n".join((heading, *rows)) + "\n")


def main():
    with ThreadPoolExecutor(2) as pool:
        reading = pool.submit(nvidia_names)
        hip = dict(zip(RELEASES, pool.map(hip_names, RELEASES), strict=True))
        cuda, family_of = reading.result()
    matcher = Matcher(hip[RELEASES[-1]])
    chosen = choose_types_and_constants(cuda, matcher)
    tags, handles = structs.paired_tags(cuda, hip[RELEASES[-1]], chosen)
    untyped = structs.untyped_handles(cuda, hip[RELEASES[-1]], chosen)
    for _, tag, _ in untyped.values():
        chosen.pop(tag, None)  # A typedef of HIP's may be spelled like it.
    chosen |= {tag: twin for tag, twin in tags.items() if tag in family_of and (tag in handles or tag not in chosen)}
    functions, refused = choose_functions(cuda, matcher, chosen)
    chosen |= functions
    output = Path(sys.argv[2] if len(sys.argv) > 2 else TABLES)
    write_table(output / "names.tsv", NAMES_HEADING, name_rows(cuda, family_of, hip, chosen))
    renumbered = list(renumbered_rows(cuda, chosen))
    write_table(output / "renumbered.tsv", RENUMBERED_HEADING, renumbered)
    write_table(output / "conversions.tsv", CONVERSIONS_HEADING, conversion_rows(cuda, functions, renumbered, refused))
    write_table(output / "handles.tsv", HANDLES_HEADING, handle_rows(family_of, handles, untyped))
    cccl = (TOOLCHAINS / "cuda-12-headers", TOOLCHAINS / "cuda-13-headers" / "cccl")
    rocms = [TOOLCHAINS.parent / f"root-{release}" / "include" for release in RELEASES]
    write_table(output / "templates.tsv", TEMPLATES_HEADING, templates.header_rows(cccl, rocms))
    write_table(output / "nvml.tsv", NVML_HEADING, nvml.rows(nvidia_compiler("12")))


main()
