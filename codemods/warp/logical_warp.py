from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, lexer

from ..analyses.warps.plan import Plan, plan_for
from ..analyses.warps.survey import TRIGGERS, Site, Use, survey


class LogicalWarp(CppCodemod):
    """Warp code that was written for 32 lanes would not compile, or would mix two warps in one wave.

    ROCm 6 lacks the `_sync` intrinsics, and ROCm 7 wants a 64-bit mask for them. Dropping or widening the
    mask compiles, and then a shuffle or a vote spans both CUDA warps of a 64-lane wave.

    The fix keeps a logical warp of 32 lanes on any GPU. Shuffles, votes, matches, reductions, their PTX
    and `warpSize` change together, in all files that are compiled together, for a logical shuffle beside
    a physical `warpSize` gives wrong sums. On NVIDIA each helper is the plain intrinsic.

    Code that knows about 64 lanes is left alone: a 64-bit mask, a wave size that is chosen per
    architecture, the project's own `#define __shfl_xor_sync`. Where both kinds of code meet, or where only
    lane arithmetic such as `threadIdx.x & 31` shows what is meant, the fix is unsafe. In a tree that is
    compiled as CUDA, the toolkit gives the intrinsics this meaning, and only PTX is rewritten.
    """

    name = "logical-warp"
    group = "warp"
    finds_cuda_only = True
    triggers = TRIGGERS
    diagnostics = (
        "use of undeclared identifier '__shfl_xor_sync'",
        "The mask must be a 64-bit integer. Implicitly promoting a smaller integer is almost always an error.",
    )
    reports_unparsed = False  # A name is found, and renamed, whether or not its statement parsed.
    commit = """Keep a warp at 32 lanes on 64-lane waves

    On NVIDIA each macro is the plain intrinsic. On AMD it works on the caller's 32 lanes of the wave. `warpSize`
    changes with it.
    """
    examples = (
        Example(
            """
            __device__ float warp_sum(float v) {
              for (int step = warpSize / 2; step > 0; step /= 2)
                v += __shfl_xor_sync(0xffffffff, v, step);
              return v;
            }
            """,
            """
            __device__ float warp_sum(float v) {
              for (int step = PORTFIX_WARP_SIZE / 2; step > 0; step /= 2)
                v += PORTFIX_SHFL_XOR_SYNC(0xffffffff, v, step);
              return v;
            }
            """,
        ),
        Example(
            """
            __device__ unsigned lane_id() {
              unsigned id;
              asm("mov.u32 %0, %%laneid;" : "=r"(id));
              return id;
            }
            """,
            """
            __device__ unsigned lane_id() {
              unsigned id;
            #ifdef __HIP__
              id = portfix::warp::lane_id();
            #else
              asm("mov.u32 %0, %%laneid;" : "=r"(id));
            #endif
              return id;
            }
            """,
        ),
        Example.clean("__device__ int first(int v) { return __shfl_sync(~0ull, v, 0) + threadIdx.x % warpSize; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not (file.compat and file.compat.has_dialect):
            yield from self._pasted_names(file)
        if not survey(file).sites:
            return
        plan = plan_for(file)
        if 64 not in self.settings.target.wave_sizes and not _matters_on_32_lanes(plan):
            return
        for site in plan.sites[file.path]:
            severity = Severity.ERROR if site.use is Use.CUDA_ONLY else Severity.WARNING
            fix = None if site.obstacle else plan.fix
            lacks = "inline PTX" if site.obstacle and _is_ptx(site) else ""
            message = _message(site)
            yield self.finding(site.where, message, fix=fix, advice=site.obstacle, severity=severity, lacks=lacks)

    def _pasted_names(self, file: CppFile) -> Iterator[Finding]:
        message = "a warp intrinsic's name is pasted together, so it was not checked"
        advice = "Spell the names out, or paste `PORTFIX_SHFL_XOR_SYNC` and its kin instead"
        code = file.outline.code
        for stem in ("__shfl", "__shfl_", "__reduce_", "__match_"):
            for word in file.words(stem):
                if code.startswith(b"##", lexer.skip_space(code, word.end_byte)):
                    yield self.finding(word, message, advice=advice, severity=Severity.NOTE)


def _matters_on_32_lanes(plan: Plan) -> bool:
    sites = (site for listed in plan.sites.values() for site in listed)
    return any(site.use in (Use.CUDA_ONLY, Use.MASKED) for site in sites)


def _is_ptx(site: Site) -> bool:
    return site.use is Use.CUDA_ONLY and not site.name.startswith("__")


def _message(site: Site) -> str:
    if site.use is Use.SIZE:
        return "`warpSize` may be 64 on AMD, in code that works on 32 lanes"
    if site.use is Use.WHOLE_WAVE:
        return f"`{site.name}` spans up to 64 lanes on AMD, in code that works on 32"
    if site.use is Use.MASKED:
        return f"`{site.name}` is missing before ROCm 7, and spans up to 64 lanes there"
    if _is_ptx(site):
        return f"the PTX `{site.name}` does not exist on AMD"
    return f"`{site.name}` with a 32-bit mask does not compile for AMD"
