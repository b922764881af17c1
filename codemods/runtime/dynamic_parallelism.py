from collections.abc import Iterator

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Example, Finding


class DynamicParallelism(CppCodemod):
    """A kernel is launched from device code.

    HIP has no dynamic parallelism: only the host can launch.
    """

    name = "dynamic-parallelism"
    group = "runtime"
    lacks = "dynamic parallelism"
    triggers = LAUNCH_TRIGGERS
    diagnostics = ("reference to __global__ function", "kernel launch from __device__ or __global__ function")
    reports_unparsed = False
    examples = (
        Example("__global__ void child();\n__global__ void parent() { child<<<1, 32>>>(); }"),
        Example.clean("__global__ void child();\nvoid parent() { child<<<1, 32>>>(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for launch in file.launches:
            node = file.trees.node_at(launch)
            if node and file.runs_on_device(node) and not file.runs_on_host(node):
                advice = "Launch from the host, or do the child's work in a loop in this kernel"
                yield self.finding(launch, "HIP cannot launch a kernel from device code", advice=advice)
