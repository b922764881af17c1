"""Asks clang and LLVM's assembler which builtins, instructions and modifiers each of AMD's GPUs has.

Usage: gpus.py [FILE]
"""

import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

CLANG = "clang-22"
ASSEMBLER = "llvm-mc-22"
TRIPLE = "amdgcn-amd-amdhsa"
TABLE = Path(__file__).parents[2] / "codemods" / "tables" / "gpu_support.toml"
# One of each instruction set that ROCm builds for. gpu_generations.toml has the other models.
GPUS = "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1151 gfx1201 gfx1250".split()  # noqa: SIM905

# A family of instructions, such as `global`, has a modifier on a GPU if one of its lines here takes it.
CARRIERS = (
    "v_mov_b32 v0, v1",
    "global_load_dword v0, v[0:1], off",
    "global_store_dword v[0:1], v0, off",
    "buffer_load_dword v0, off, s[0:3], s4",
    "buffer_load_dword off, s[0:3], s4",
    "s_load_dword s0, s[0:1], 0",
    "flat_load_dword v0, v[0:1]",
)
MODIFIERS = (
    *("quad_perm:[0,1,2,3]", "row_shl:1", "row_shr:1", "row_ror:1", "row_mirror", "row_half_mirror"),
    *("row_bcast:15", "row_newbcast:1", "row_share:1", "row_xmask:1", "dpp8:[0,1,2,3,4,5,6,7]"),
    *("wave_shl:1", "wave_shr:1", "wave_rol:1", "wave_ror:1", "dst_sel:WORD_1", "src0_sel:WORD_1"),
    *("glc", "slc", "dlc", "sc0", "sc1", "nt", "th:TH_LOAD_NT", "scope:SCOPE_SYS", "lds"),
)
INTEGER = r"(const |unsigned |long )*(bool|char|short|int|long)"
BATCH = 40


def run(*command: str, given: str = "") -> subprocess.CompletedProcess[str]:
    quick_crashes = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(command, input=given, capture_output=True, text=True, env=quick_crashes)


def library_of(program: str, name: str) -> bytes:
    located = run("sh", "-c", f'ldd "$(command -v {program})"').stdout
    return Path(re.findall(rf"=> (\S*/{name}\S*)", located)[0]).read_bytes()


def all_builtins() -> list[str]:
    """No option lists them, so they are taken from the compiler's strings."""
    names = re.findall(rb"__builtin_amdgcn_\w+", library_of(CLANG, "libclang-cpp"))
    return sorted({name.decode() for name in names})


def all_instructions() -> list[str]:
    """The assembler keeps its mnemonics in one string, each after a byte that gives its length."""
    library = library_of(ASSEMBLER, "libLLVM")
    at = library.rindex(b"\0", 0, library.index(b"\x0fv_add_co_ci_u32")) + 1
    names = []
    while length := library[at]:
        names.append(library[at + 1 : at + 1 + length].decode())
        at += 1 + length
    return names


def clang(gpu: str, wave_size: int, *options: str, given: str) -> subprocess.CompletedProcess[str]:
    wave = "-mwavefrontsize64" if wave_size == 64 else "-mno-wavefrontsize64"
    common = (f"--target={TRIPLE}", f"-mcpu={gpu}", wave, "-nogpulib", "-ferror-limit=0", "-fno-crash-diagnostics")
    return run(CLANG, *common, *options, "-xc++", "-", given=given)


def wave_size_for(builtin: str, gpu: str) -> int:
    """The size of a wave is the project's choice, where the GPU has both."""
    if gpu == "gfx1250":
        return 32
    return 64 if gpu.startswith("gfx9") or "_w64" in builtin else 32


def probes(names: list[str]) -> dict[str, str]:
    """For each builtin, a function that calls it. Integers are constants, as many have to be."""
    calls = "".join(f"void probe{name}() {{ {name}(); }}\n" for name in names)
    tree = clang("gfx942", 64, "-fsyntax-only", "-Xclang", "-ast-dump", given=calls).stdout
    found = {}
    for declaration in re.split(r"(?m)^[|`]-", tree):
        if head := re.search(r"FunctionDecl .* implicit (?:used )?(__builtin_amdgcn_\w+) '(.*?)'", declaration):
            types = re.findall(r"ParmVarDecl [^']*'(.*?)'", declaration)
            arguments = [
                "0" if re.fullmatch(INTEGER, name) else f"*(__typeof__({name})*)in[{place}]"
                for place, name in enumerate(types)
            ]
            call = f"{head[1]}({', '.join(arguments)})"
            body = f"{call};" if head[2].startswith("void (") else f"auto made = {call}; *(decltype(made)*)*in = made;"
            found[head[1]] = f'extern "C" void probe{head[1]}(void** in) {{ {body} }}\n'
    return found


def declared_for(gpu: str, names: list[str]) -> list[str]:
    found = []
    for size in (32, 64):
        tests = (f'#if __has_builtin({name})\n"{name}"\n#endif\n' for name in names if wave_size_for(name, gpu) == size)
        found += re.findall(r"\w+", clang(gpu, size, "-E", "-P", given="".join(tests)).stdout)
    return found


def without_code(gpu: str, wave_size: int, functions: dict[str, str]) -> Iterator[str]:
    """The builtins that the front end lets through, and for which the back end has no instruction."""
    log = clang(gpu, wave_size, "-S", "-emit-llvm", "-o", os.devnull, given="".join(functions.values())).stderr
    ill_formed = {int(line) for line in re.findall(r"<stdin>:(\d+):\d+: error", log)}
    waiting = [name for line, name in enumerate(functions, 1) if line not in ill_formed]
    while waiting:
        batch = waiting[:BATCH]
        log = clang(
            gpu, wave_size, "-O1", "-c", "-o", os.devnull, given="".join(functions[name] for name in batch)
        ).stderr
        yield from (batch[int(line) - 1] for line in re.findall(r"<stdin>:(\d+):\d+: error: .*not supported", log))
        # The back end stops at the first that it cannot select.
        stopped = re.search(r"on function '@probe(\w+)'", log)
        if stopped and re.search("Cannot select|doesn't have a target-specific version", log):
            yield stopped[1]
        waiting = waiting[batch.index(stopped[1]) + 1 if stopped else BATCH :]


def builtins_by_gpu() -> dict[str, set[str]]:
    names = all_builtins()
    functions = probes(names)
    declared = {gpu: declared_for(gpu, names) for gpu in GPUS}
    working = {gpu: set(declared[gpu]) for gpu in GPUS}
    for gpu, size in product(GPUS, (32, 64)):
        tried = {name: functions[name] for name in declared[gpu] if wave_size_for(name, gpu) == size}
        working[gpu] -= set(without_code(gpu, size, tried))
    # Where no GPU has code for a builtin, the probe is at fault.
    badly_probed = set(names).difference(*working.values())
    return {gpu: working[gpu] | badly_probed.intersection(declared[gpu]) for gpu in GPUS}


def errors_of(gpu: str, lines: list[str]) -> list[str]:
    """The assembler's error for each line; empty where it has none."""
    log = run(ASSEMBLER, f"-triple={TRIPLE}", f"-mcpu={gpu}", given="\n".join(lines) + "\n").stderr
    by_line = dict(re.findall(r"<stdin>:(\d+):\d+: error: (.*)", log))
    return [by_line.get(str(number), "") for number in range(1, len(lines) + 1)]


def instructions_of(gpu: str, names: list[str]) -> set[str]:
    """The assembler misses the operands only of an instruction that the GPU has."""
    answers = zip(names, errors_of(gpu, names), strict=True)
    return {name for name, error in answers if not re.match("instruction not supported|invalid instruction", error)}


def modifiers_of(gpu: str) -> set[str]:
    tries = [(carrier, modifier) for modifier in MODIFIERS for carrier in CARRIERS]
    errors = errors_of(gpu, [f"{carrier} {modifier}" for carrier, modifier in tries])
    taken = (pair for pair, error in zip(tries, errors, strict=True) if not error)
    return {f"{carrier.partition('_')[0]}:{modifier.partition(':')[0]}" for carrier, modifier in taken}


def sections(kind: str, names_by_gpu: dict[str, set[str]]) -> str:
    """One for each set of GPUs. What all of them have is left out."""
    grouped = defaultdict(list)
    for name in sorted(set().union(*names_by_gpu.values())):
        grouped[" ".join(gpu for gpu in GPUS if name in names_by_gpu[gpu])].append(name)
    grouped.pop(" ".join(GPUS), None)
    return "".join(
        f'\n[[{kind}]]\ngpus = "{gpus}"\nnames = """\n{textwrap.fill(" ".join(names), 120)}\n"""\n'
        for gpus, names in sorted(grouped.items())
    )


def main() -> None:
    instructions = all_instructions()
    parts = [
        "# What only some of AMD's GPUs have, as clang 22 and its assembler say. `make names` writes this file.\n",
        f'asked = "{" ".join(GPUS)}"\n',
        sections("builtin", builtins_by_gpu()),
        sections("instruction", {gpu: instructions_of(gpu, instructions) for gpu in GPUS}),
        sections("modifier", {gpu: modifiers_of(gpu) for gpu in GPUS}),
    ]
    Path(sys.argv[1] if sys.argv[1:] else TABLE).write_text("".join(parts))


if __name__ == "__main__":
    main()
