"""Writes names.tsv and renumbered.tsv from both vendors' headers. Usage: derive.py TOOLCHAINS [FOLDER]"""

import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import declarations
from matching import HINTS, Matcher

from portfix.toolkit.cuda import RELEASES
from portfix.toolkit.sources import TABLES

FAMILIES = {
    name: entry for name, entry in tomllib.loads((TABLES / "families.toml").read_text()).items() if "cuda" in entry
}
NVIDIAS = re.compile(HINTS["nvidias"])
TOOLCHAINS = Path(sys.argv[1])


def nvidia_names():
    """Each name with its family. CUDA 11 adds what later releases dropped."""
    found = {}
    for release in ("cuda-13-headers", "cuda-11-headers"):
        folders = (release, "cuda-13-headers", "cuda-library-headers", "opengl-headers")
        compiler = ["clang++-22", "-x", "c++", *(f"-I{TOOLCHAINS / folder}" for folder in folders)]
        for family, entry in FAMILIES.items():
            is_core = not re.match("cu(?!da|Complex)|nvrtc", entry["cuda"][0])
            for name, declared in (
                declarations.read(compiler, entry["cuda"]).items() if is_core or "13" in release else ()
            ):
                if NVIDIAS.match(name) and not re.search(HINTS["internal"], name):
                    known = found.setdefault(name, (family, declared))[1]
                    known.overloads += [item for item in declared.overloads if item not in known.overloads]
    return found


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


def rejected(attempts, aliases):
    """Those of the (function, argument types) that the newest HIP does not compile."""
    lines = [f"#include <{header}>" for header in hip_headers(RELEASES[-1])]
    lines += [f"#define {name} {hip}" for name, hip in aliases.items()]
    lines += ["template <class T> __host__ __device__ T given();", '#line 0 "calls"']
    for at, (function, kinds) in enumerate(attempts):
        arguments = ", ".join(f"given<{kind}>()" for kind in kinds)
        lines.append(f"__host__ __device__ void call{at}() {{ (void)sizeof(({function}({arguments}), 0)); }}")
    command = [*hip_compiler(RELEASES[-1]), "-std=c++17", "-w", "-fsyntax-only", "-ferror-limit=0", "-"]
    log = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stderr
    return {attempts[int(line)] for line in re.findall(r"^calls:(\d+):\d+: error", log, re.M)}


def shown(compiler, headers, arguments):
    """What clang makes of each pair of a type and a number."""
    lines = [
        *(f"#include <{header}>" for header in headers),
        "template <class, long long> struct Show;",
        '#line 0 "shown"',
    ]
    lines += (f"Show<{pair}> shown{at};" for at, pair in enumerate(arguments.values()))
    command = [*compiler, "-std=c++17", "-w", "-fsyntax-only", "-ferror-limit=0", "-"]
    log = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stderr
    found = re.findall(r"^shown:(\d+):.*undefined template 'Show<(\w+), (-?\d+)>'", log, re.M)
    return {list(arguments)[int(line)]: (kind, int(value)) for line, kind, value in found}


def renumbered(cuda, chosen):
    """A row for each enum of which HIP numbers some constant otherwise."""
    constants = {name: hip for name, hip in chosen.items() if cuda[name][1].kind == "constant"}
    asked = {name: f"decltype({name}), {name}" for name in constants}
    asked |= {name: f"{name}, 0" for name in chosen if cuda[name][1].kind == "type"}
    folders = ("cuda-13-headers", "cuda-library-headers", "opengl-headers")
    compiler = ["clang++-22", "-x", "c++", *(f"-I{TOOLCHAINS / folder}" for folder in folders)]
    theirs = shown(compiler, [entry["cuda"][0] for entry in FAMILIES.values()], asked)
    ours = shown(
        hip_compiler(RELEASES[-1]), hip_headers(RELEASES[-1]), {name: f"int, {hip}" for name, hip in constants.items()}
    )
    differing = {name for name in ours.keys() & theirs.keys() if ours[name][1] != theirs[name][1]}
    for enum in sorted({theirs[name][0] for name in differing} & chosen.keys()):
        own = [name for name in theirs if theirs[name][0] == enum]
        numbers = (f"{theirs[name][1]}{'~' if name in differing else '='}{name}" for name in own if name in constants)
        yield f"{' '.join(name for name in own if name not in constants)}\t{' '.join(numbers)}"


def main():
    with ThreadPoolExecutor(2) as pool:
        reading = pool.submit(nvidia_names)
        hip = dict(
            zip(
                RELEASES,
                pool.map(lambda item: declarations.read(hip_compiler(item), hip_headers(item)), RELEASES),
                strict=True,
            )
        )
        cuda = reading.result()
    matcher = Matcher(hip[RELEASES[-1]])
    candidates = {name: matcher.candidates(name, declared) for name, (_, declared) in cuda.items()}
    chosen = {name: found[0] for name, found in candidates.items() if found and cuda[name][1].kind != "function"}
    chosen |= {name: matcher.as_tag(other) for name, other in chosen.items() if cuda[name][1].tag == name}
    functions = {name: list(dict.fromkeys(calls(item))) for name, (_, item) in cuda.items() if item.kind == "function"}
    attempts = [(other, kinds) for name, ways in functions.items() for other in candidates[name] for kinds in ways]
    failed = rejected(list(dict.fromkeys(attempts)), chosen)
    for name, ways in functions.items():
        scores = {other: sum((other, kinds) not in failed for kinds in ways) for other in candidates[name]}
        best = max(scores, key=scores.get, default=None)
        if best and (scores[best] or not ways):
            chosen[name] = best
        for kinds in ways if best else ():
            if (best, kinds) in failed:
                print(f"{best} does not take what {name} does: ({', '.join(kinds)})", file=sys.stderr)
    rows = [
        "# Written by `make names`. CUDA's name, its family, its kind, HIP's name, the first ROCm seen to have that."
    ]
    for name, (family, declared) in sorted(cuda.items(), key=lambda item: (list(FAMILIES).index(item[1][0]), item[0])):
        since = next((release for release in RELEASES if chosen.get(name) in hip[release]), "")
        is_status = declared.enum == "cufftResult_t" or (
            declared.kind == "constant" and re.match(HINTS["status"], name)
        )
        rows.append(
            "\t".join((name, family, "status" if is_status else declared.kind, chosen.get(name, ""), since)).rstrip()
        )
    output = Path(sys.argv[2] if len(sys.argv) > 2 else TABLES)
    (output / "names.tsv").write_text("\n".join(rows) + "\n")
    head = (
        "# Written by `make names`. An enum's names, and CUDA's number for each constant; after `~`, HIP's is another."
    )
    (output / "renumbered.tsv").write_text("\n".join((head, *renumbered(cuda, chosen))) + "\n")


main()
