"""Runs the commands that a build gives to a host compiler, and records what they make."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path

from . import host, openmp, probes, processes, recording
from .host_arguments import HostArguments
from .machine import Toolkit


def run(compiler: str, arguments: list[str], toolkit: Toolkit) -> None:
    os.environ["PATH"] = host.path_without_toolkits(os.environ)
    if any(word.startswith("--offload-arch=gfx") for word in arguments):
        processes.run([compiler, *arguments])  # The system's clang is the project's own compiler for HIP.
        return
    answered = [*arguments, *probes.answers_for_a_link(arguments, toolkit)]
    command = openmp.with_runtime(toolkit.host_command(compiler, answered), toolkit)
    asked = HostArguments(arguments)
    if asked.links:
        _link(command, asked, toolkit)
    elif asked.makes_code and asked.sources:
        _compile(command, asked, toolkit)
    else:
        processes.run(command)


def launch_link(command: list[str], toolkit: Toolkit) -> None:
    """CMake gives it each command of a link, also those of `ar` and its own."""
    while command[0].endswith("/libexec/link"):  # It is both the hook's launcher and that of the environment.
        command = command[1:]
    asked = HostArguments(command[1:])
    whole = openmp.with_runtime([*command, *probes.answers_for_a_link(command, toolkit)], toolkit)
    if asked.links and asked.output and not asked.sources:
        _link([*whole, *toolkit.search_for_rocm()], asked, toolkit)
    else:
        processes.run(whole)


def _compile(command: list[str], asked: HostArguments, toolkit: Toolkit) -> None:
    """One command may compile several sources. Each then counts as having read all the headers."""
    with ExitStack() as outputs:
        watched = []
        for source in asked.sources:
            recorder = outputs.enter_context(recording.making(asked.output or f"{Path(source).stem}.o", toolkit))
            watched.append(outputs.enter_context(recorder.compiling([source], asked.words)))
        recording.run_listing_headers(command, *watched)


def _link(command: list[str], asked: HostArguments, toolkit: Toolkit) -> None:
    with recording.making(asked.output or "a.out", toolkit) as recorder:
        recorder.link(HostArguments(command[1:]).linked_files)
        if not asked.sources:
            processes.run(command)
            return
        with recorder.compiling(asked.sources, asked.words) as seen:
            recording.run_listing_headers(command, seen)
