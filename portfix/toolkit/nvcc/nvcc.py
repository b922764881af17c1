"""Takes nvcc's place. ROCm's compiler gets the CUDA sources, and the host's compiler the others and the link."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from . import command_line, setup

_HOST_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C")
LIKE_NVCC = ("-fgpu-defer-diag", "-fno-strict-aliasing", "-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis")
"""nvcc does not check in the host pass whom a kernel calls. Nor does it drop code that reads memory as another type,
lacks a `return`, or hands on a value that was never set."""
_LACKING = re.compile(
    rb"(?m)error: (?:use of undeclared identifier|unknown type name) '(?:cu[a-z]*[A-Z]|CU|nv[a-z]*[A-Z]).*"
)
_WHY_LACKING = b"if that is a name of CUDA's, HIP has no equivalent; `portfix check` says what to use"
_RENAMED = re.compile(r"\0(_Z\w+)(\.static\.[0-9a-f]+)(?=\0)")
_DEVICE_CODE = b"__CLANG_OFFLOAD_BUNDLE__hip"
# nvcc accepts all this, at most with a warning. HIP's status type is [[nodiscard]], and CUDA's is not.
_LENIENT = (
    *("unknown-warning-option", "register", "c++11-narrowing", "reserved-user-defined-literal", "unused-result"),
    *("dynamic-exception-spec", "missing-template-arg-list-after-template-kw", "unused-value"),
    *("unused-command-line-argument", "pass-failed", "strict-primary-template-shadow"),
)


def dialect_options(source: Path) -> list[str]:
    """With these, a HIP compiler reads a file as CUDA. A system folder is searched last, so it shadows no header."""
    return [f"-I{source / 'ahead'}", "-isystem", str(source), "-include", str(source / "portfix" / "implicit.h")]


def main(toolkit: Path, program: str, arguments: list[str]) -> int:
    try:
        if program == "host":
            return _run(_for_the_host(toolkit, arguments))
        if program == "keep-device-code":
            return _keep_device_code(arguments)
        with tempfile.TemporaryDirectory(prefix="portfix-nvcc-") as scratch:
            return _Nvcc(toolkit, command_line.read(arguments, toolkit), Path(scratch)).run()
    except (command_line.UsageError, OSError, ValueError) as error:
        print(f"nvcc fatal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(command: list[str], environment: dict[str, str] | None = None) -> int:
    """Each command's messages are printed in one piece, and kept for `portfix build` if it fails."""
    if not shutil.which(command[0]):
        raise command_line.UsageError(f"`{command[0]}` was not found; install ROCm, and set ROCM_PATH or HIPCC")
    done = subprocess.run(command, stderr=subprocess.PIPE, env=environment)
    messages = _LACKING.sub(rb"\g<0>\nnote: " + _WHY_LACKING, done.stderr)
    os.write(sys.stderr.fileno(), re.sub(rb"(?m)^fix-it:.*\n", b"", messages))
    if done.returncode and (logs := os.environ.get("PORTFIX_BUILD_LOGS")):
        with tempfile.NamedTemporaryFile(dir=logs, delete=False) as log:
            log.write(os.getcwdb() + b"\n" + done.stderr)
    return done.returncode


def _for_the_host(toolkit: Path, command: list[str]) -> list[str]:
    """The host compiler's command, with the toolkit's folders first, since the system's may hold NVIDIA's."""
    words = [
        word[:2] + command_line.redirected(word[2:], toolkit)
        if word[:2] in ("-I", "-L")
        else command_line.redirected(word, toolkit)
        for word in command[1:]
    ]
    uses_libraries = any(re.match(r"-l(cu|nv|nccl|amdhip)", word) for word in words)
    libraries = [f"-L{toolkit}/lib64"] if uses_libraries else []
    for folder in (path.readlink() for path in sorted(toolkit.glob("rocm-libraries/*")) if uses_libraries):
        words += [f"-L{folder}", f"-Wl,-rpath,{folder}"]
    return [command[0], *libraries, *words, *(["-isystem", f"{toolkit}/include"] if words != ["-v"] else [])]


def _keep_device_code(arguments: list[str]) -> int:
    """Stands in for the linker at a device link, and keeps the one object that holds the linked kernels."""
    objects = (Path(word) for word in arguments if word.startswith(os.environ["TMPDIR"]) and word.endswith(".o"))
    linked = [path for path in objects if path.is_file() and b".hip_fatbin\0" in path.read_bytes()]
    # A library and the program that uses it may each be given the same kernels.
    return subprocess.call(["objcopy", "--weaken", linked[-1], arguments[arguments.index("-o") + 1]])


class _Nvcc:
    def __init__(self, toolkit: Path, line: command_line.CommandLine, scratch: Path) -> None:
        self._toolkit, self._line, self._scratch = toolkit, line, scratch
        self._settings = {name: os.environ.get(name, "") for name in ("HIPCC", "HIP_ARCH", "HIPFLAGS")}
        self._settings |= json.loads((toolkit / "settings.json").read_text())

    def run(self) -> int:
        line = self._line
        for note in line.notes:
            print(f"nvcc warning: {note}", file=sys.stderr)
        if answer := self._answer():
            print(answer)
            return 0
        if line.switches & {"-v", "-dryrun"}:
            print(self._description(), file=sys.stderr)
        if "-dryrun" in line.switches:
            return 0
        if missing := [word for word in line.inputs if not word.startswith("-") and not os.path.exists(word)]:
            raise command_line.UsageError(f"there is no file `{missing[0]}`")
        if not line.inputs:
            raise command_line.UsageError("no input files")
        is_last_step = line.goal not in ("program", "device link", "library")
        for at, word in enumerate(line.inputs):
            if self._is_cuda(word) or word.endswith(_HOST_SOURCES):
                line.inputs[at] = self._output_for(word) if is_last_step else f"{self._scratch}/{at}.o"
                if status := self._compile(word, line.inputs[at], line.goal if is_last_step else "object"):
                    return status
        return 0 if is_last_step else self._link()

    def _answer(self) -> str:
        version, capability = (
            (self._toolkit / "version.txt").read_text().split()[-1],
            self._settings.get("PORTFIX_CAPABILITY", "80"),
        )
        if self._line.switches & {"-V", "--help", "-h"}:
            # Build systems know nvcc by the start of the first line, and read the release from the last.
            return (
                "nvcc: NVIDIA (R) Cuda compiler driver stand-in, from portfix. It builds for AMD.\n"
                f"Cuda compilation tools, release {version.rpartition('.')[0]}, V{version}"
            )
        lists = {"--list-gpu-arch": f"compute_{capability}", "--list-gpu-code": f"sm_{capability}"}
        return "\n".join(text for switch, text in lists.items() if switch in self._line.switches)

    def _description(self) -> str:
        """CMake learns the toolkit's folders and the host's linker from these lines."""
        top, capability = self._toolkit, self._settings.get("PORTFIX_CAPABILITY", "80")
        return (
            f"#$ _HERE_={top}/bin\n#$ TOP={top}\n#$ PATH={top}/bin:{os.environ.get('PATH', '')}\n"
            f'#$ INCLUDES="-I{top}/include"\n#$ LIBRARIES=  "-L{top}/lib64"\n'
            f"#$ cicc -arch compute_{capability} -o x.ptx\n"
            f'#$ {self._host()} -o a.out x.o "-L{top}/lib64" -lcudadevrt -lcudart_static -lrt -lpthread -ldl'
        )

    def _is_cuda(self, word: str) -> bool:
        is_source = not word.startswith("-") and not re.search(r"\.(o|obj|a|so[.\d]*)$", word)
        return is_source and (
            self._line.language == "cu" or (not self._line.language and word.endswith((".cu", ".hip")))
        )

    def _output_for(self, source: str) -> str:
        is_text = self._line.goal in ("preprocessed", "dependencies") and self._line.suffix == ".o"
        return self._line.output or (
            "-" if is_text else os.path.join(self._line.folder, Path(source).stem + self._line.suffix)
        )

    def _host(self, language: str = "g++") -> str:
        named = self._line.host_compiler
        return os.path.join(named, language) if named and os.path.isdir(named) else named or language

    def _hip(self) -> list[str]:
        architectures = re.findall(r"[^\s,;]+", self._settings.get("HIP_ARCH", ""))
        more = shlex.split(self._settings.get("HIPFLAGS", ""))
        if not architectures and not any(word.startswith("--offload-arch") for word in more):
            architectures = ["gfx90a", "gfx942", "gfx1100"] if not os.path.exists("/dev/kfd") else ["native"]
        return [*setup.hip_compiler(self._settings), *(f"--offload-arch={name}" for name in architectures), *more]

    def _compile(self, source: str, output: str, goal: str) -> int:
        line = self._line
        listing = "-MM" if line.switches & {"-MM", "--generate-nonsystem-dependencies"} else "-M"
        step = {"preprocessed": "-E", "dependencies": listing}.get(goal, "-c")
        if not self._is_cuda(source):
            is_c = source.endswith(".c") and line.language != "c++"
            options = [word for word in line.for_host if not (is_c and word.startswith("-std=c++"))]
            command = [self._host("gcc" if is_c else "g++"), *options, "-x", "c" if is_c else "c++"]
            return _run(_for_the_host(self._toolkit, [*command, step, source, "-o", output]))
        side = {
            "code object": ["--cuda-device-only"],
            "dependencies": ["--cuda-host-only"],
            "preprocessed": ["--cuda-host-only"],
        }
        command = [
            *self._hip(),
            *("-std=gnu++17", "-fPIC", *LIKE_NVCC, "-Xarch_device", "-O3", *(f"-Wno-{name}" for name in _LENIENT)),
            *dialect_options(self._toolkit / "source"),
            *(f"-idirafter{header.parent}" for header in Path("/usr/lib/gcc").glob("*/*/include/omp.h")),  # As nvcc.
            *("-isystem", f"{self._toolkit}/include", *self._adjusted(line.for_hip), *side.get(goal, ())),
            *(["-fdiagnostics-parseable-fixits"] if "PORTFIX_BUILD_LOGS" in os.environ else []),
        ]
        return _run([*command, step, "-x", "hip", source, "-o", output])

    @staticmethod
    def _adjusted(options: list[str]) -> list[str]:
        adjusted: list[str] = []
        for option in options:
            if re.fullmatch(r"-O[0-3sz]", option) and adjusted[-1:] not in (["-Xarch_host"], ["-Xarch_device"]):
                adjusted += [option, "-Xarch_device", "-O3"]  # nvcc's level is the host's alone.
            elif re.fullmatch(r"-std=(c|gnu)\+\+(98|03|0x|11|1y|14)", option):
                adjusted.append("-std=gnu++17")  # ROCm's headers need it.
            elif option == "-fopenmp":
                # The host's linker brings GCC's runtime, which clang cannot call.
                print("nvcc warning: OpenMP's parallel regions in CUDA sources run on one thread", file=sys.stderr)
                adjusted += ["-Wno-source-uses-openmp", "-D_OPENMP=201511"]
            elif option == "-Werror":
                # It was chosen for another compiler's warnings.
                print("nvcc warning: -Werror is not applied to CUDA sources", file=sys.stderr)
            elif "__HIP_NO_HALF" in option:
                adjusted.append(option.replace("__HIP_", "__CUDA_"))  # The toolkit's half type goes by CUDA's switches.
            elif option == "-fgpu-rdc":
                adjusted += [option, "--no-offload-new-driver"]
            else:
                adjusted.append(option)
        return adjusted

    def _link(self) -> int:
        line, inputs = self._line, self._line.inputs
        if line.goal == "library":
            return _run(["ar", "rcs", line.output or "a.a", *(word for word in inputs if not word.startswith("-"))])
        if line.goal == "device link":
            return self._link_device_code(line.output or "a_dlink.o")
        if status := self._link_device_code(linked := f"{self._scratch}/device.o"):
            return status
        options = [word for word in line.for_host if not word.startswith("-M")]
        # As nvcc has it: files before libraries, and all in one group, so that their order does not matter.
        group = [linked, *sorted(inputs, key=lambda word: word.startswith("-")), "-lcudart", "-lpthread", "-ldl"]
        command = [self._host(), *options, "-Wl,--start-group", *group, "-Wl,--end-group", "-o", line.output or "a.out"]
        return _run(_for_the_host(self._toolkit, command))

    def _link_device_code(self, output: str) -> int:
        inputs = self._line.inputs
        folders = [word[2:] for word in inputs if word.startswith("-L")]
        archives = [f"{folder}/lib{word[2:]}.a" for word in inputs if word.startswith("-l") for folder in folders]
        files = (word for word in (*inputs, *archives) if word.endswith((".o", ".obj", ".a")) and os.path.isfile(word))
        relocatable = [
            os.path.abspath(path) for path in dict.fromkeys(files) if _DEVICE_CODE in Path(path).read_bytes()
        ]
        if not relocatable:
            return _run([self._host(), "-c", "-x", "c", os.devnull, "-o", output])
        keeper = f"--ld-path={self._toolkit}/libexec/keep-device-code"
        options = ["-fgpu-rdc", "--hip-link", "--no-offload-new-driver", "-O3", "-w", keeper, "-x", "none"]
        if aliases := _static_variables(relocatable):
            (script := self._scratch / "aliases.ld").write_text(aliases)
            options += ["-Xoffload-linker", str(script)]
        # clang links no device code if it is given only archives.
        first = ["-nogpuinc", "-x", "hip", os.devnull] if all(path.endswith(".a") for path in relocatable) else []
        return _run(
            [*self._hip(), *first, *options, *relocatable, "-o", output], {**os.environ, "TMPDIR": str(self._scratch)}
        )


def _static_variables(objects: list[str]) -> str:
    """clang renames a static variable once the host uses it. Device functions above that use keep the old name."""
    found = {pair for path in objects for pair in _RENAMED.findall(Path(path).read_bytes().decode("latin-1"))}
    counts = Counter(old for old, _ in found)
    return "".join(f"PROVIDE({old} = {old}{suffix});\n" for old, suffix in sorted(found) if counts[old] == 1)
