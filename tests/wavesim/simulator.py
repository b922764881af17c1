"""Runs one HIP kernel on the CPU, as an AMD GPU's waves would.

The file defines `extern "C" __global__ void probe(unsigned* out)`. It runs as one block of 128 threads (a line
`// block: 16 8` gives another shape) on 512 zeroed words. The compiler's optimised AMDGPU IR is retargeted to x86
and linked with lanes.cpp. Run as a script: simulator.py COMPILER ARCH FILE [compiler options].
"""

import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
LABEL = re.compile(r'^([\w.$-]+|"[^"]+"):')


def loop_order(nodes, edges):
    """Topological order in which each loop's blocks stay together, so that lanes reconverge."""

    def reach(start):
        seen, todo = {start}, [start]
        while todo:
            for node in edges[todo.pop()]:
                if node in nodes and node not in seen:
                    seen.add(node)
                    todo.append(node)
        return seen

    reached = {node: reach(node) for node in nodes}
    order = []
    for node in sorted(nodes, key=lambda node: -len(reached[node])):
        if node in order:
            continue
        loop = [other for other in nodes if other in reached[node] and node in reached[other]]
        entries = [b for b in loop if any(b in edges[a] for a in edges if a not in loop)]
        head = (entries or loop)[0]
        order += [head, *loop_order([b for b in loop if b != head], edges)]
    return order


def mark_blocks(function):
    """Insert a scheduling point, numbered in loop order, at the top of each basic block."""
    header, *lines = function.group(0).split("\n")
    blocks = {"<entry>": []}
    for line in lines:
        if label := LABEL.match(line):
            blocks[label.group(1)] = []
        blocks[next(reversed(blocks))].append(line)
    edges = {name: re.findall(r'label %([\w.$-]+|"[^"]+")', "\n".join(body)) for name, body in blocks.items()}
    for rank, name in enumerate(loop_order(list(blocks), edges)):
        body = blocks[name]
        if name != "<entry>":
            at = 1 + sum(" = phi " in line for line in body)
            body.insert(at, f"  call void @sim_block(i32 {rank})")
    return "\n".join([header, *(line for body in blocks.values() for line in body)])


def retarget(ir):
    if re.search(r'\basm (sideeffect )?"[^"]', ir):
        raise ValueError("inline assembly cannot be simulated")
    ir = re.sub(r"^(target .*|attributes #.*|@llvm\.(compiler\.)?used .*)$", "", ir, flags=re.M)
    ir = re.sub(
        r' #\d+| addrspace\(\d+\)(?=[ ,)>\]}]|$)| amdgpu_kernel| protected| syncscope\("[^"]*"\)',
        "",
        re.sub(r", addrspace\(\d+\)", "", ir),
        flags=re.M,
    )
    ir = ir.replace("addrspacecast", "bitcast")
    ir = re.sub(r"(@llvm\.[\w.]+)", lambda name: re.sub(r"\.p\d", ".p0", name.group(1)), ir)
    ir = re.sub(r"@llvm\.read_register\.(i\d+)\([^)]*\)", r"@sim_exec_\1()", ir)
    ir = re.sub(r"@llvm\.amdgcn\.([\w.]+)", lambda name: "@sim_" + name.group(1).replace(".", "_"), ir)
    ir = re.sub(r"^declare .*@sim_.*", lambda line: line.group(0).replace(" immarg", ""), ir, flags=re.M)
    ir = re.sub(r"^define .*?^}", mark_blocks, ir, flags=re.M | re.S)
    seen = set()
    lines = [line for line in ir.split("\n") if not (line.startswith("declare") and (line in seen or seen.add(line)))]
    return "\n".join(lines) + "\ndeclare void @sim_block(i32)\n"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def runtime():
    """Gives the folder too, which keeps it alive."""
    folder = tempfile.TemporaryDirectory()
    call("clang++-22", "-O1", "-w", "-c", HERE / "lanes.cpp", "-o", f"{folder.name}/lanes.o")
    return f"{folder.name}/lanes.o", folder


def simulate(compiler, arch, source, *options):
    """What the kernel wrote, in hex, 32 words to a line."""
    shape = re.search(r"// block: (\d+) (\d+)", Path(source).read_text(errors="replace"))
    flags = ("-std=c++17", "-O2", f"--offload-arch={arch}", "--cuda-device-only", "-emit-llvm", "-S", "-o", "-")
    inline_all = ("-Xclang", "-mllvm", "-Xclang", "-inline-threshold=1000000")
    ir = call("opt-22", "-S", "-passes=loop-simplify", input=call(compiler, *flags, *inline_all, *options, source))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "host.ll").write_text(retarget(ir))
        call("clang++-22", "-O0", "-w", f"{scratch}/host.ll", runtime()[0], "-o", f"{scratch}/probe")
        wave = "64" if arch.startswith("gfx9") else "32"
        return call(f"{scratch}/probe", wave, *(shape.groups() if shape else ("128", "1")), timeout=120)


if __name__ == "__main__":
    print(simulate(*sys.argv[1:]), end="")
