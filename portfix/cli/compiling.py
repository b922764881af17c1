"""The options for compiling, which `verify` and `--verify` share."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from portfix.cli import windows
from portfix.cli.console import note
from portfix.cli.options import Common, Names, split
from portfix.engine.fixing import Fixed, Veto
from portfix.platforms.rocm import find_rocm
from portfix.report.progress import progress
from portfix.workflows.runner import Runner
from portfix.workflows.verify import compilers, listings
from portfix.workflows.verify.guarding import fix_without_breaking
from portfix.workflows.verify.verifier import Outcome, Setup, Verifier

Verify = Annotated[bool, Option("--verify", help="Compile, and keep only the fixes that break nothing.")]


@dataclass(frozen=True)
class Compiling:
    compiler: Annotated[
        Names, Option(metavar="CMD", help="A compiler, with any options. Repeatable. [default: hipcc and nvcc]")
    ] = None
    timeout: Annotated[float, Option(metavar="SECONDS", min=0.1, max=1e6, help="The most for one compile.")] = 600

    def verifier(self, common: Common, runner: Runner) -> Verifier:
        chosen = list(map(compilers.named, self.compiler)) if self.compiler else compilers.usual(find_rocm())
        tree, paths = runner.workspace, runner.workspace.paths
        from_settings = sorted(tree.settings(paths[0]).arch) if paths else []
        architectures = [*from_settings, *(arch for arch in split(common.arch) if arch.startswith("sm_"))]
        commands = {vendor: listings.commands_for(vendor, tree) for vendor in {item.vendor for item in chosen}}
        verifier = Verifier(
            tree, paths, Setup(chosen, architectures, commands, self.timeout, runner.jobs, tree.scope.not_compiled)
        )
        if verifier.lacks_pytorch:
            note("`python3` has no PyTorch, so the extension is compiled without PyTorch's headers and its hipify.")
        return verifier

    def fix_without_breaking(
        self, common: Common, runner: Runner, veto: Veto | None = None
    ) -> tuple[Fixed, list[Outcome]]:
        windows.refuse("--verify")
        verifier = self.verifier(common, runner)
        with progress("Compiling") as verifier.on_progress:
            return fix_without_breaking(
                lambda own: runner.fix(None, lambda proposal: (veto and veto(proposal)) or own(proposal)), verifier
            )
