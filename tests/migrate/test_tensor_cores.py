"""Products use each GPU's matrix instructions where the whole wave takes part, and are right where it does not."""

import re
import shutil

from support.command import CASES, portfix
from support.compilers import passing
from support.emulated import emulated
from support.toolkit import stand_in

# The most instructions that a wave may run for one m16n8k16. A test for each product takes more, and so do shuffles.
LIMITS = {"gfx90a": 31, "gfx942": 20, "gfx950": 20, "gfx1201": 26}


def test_whole_waves_are_cheap_and_half_empty_and_diverged_ones_are_right(tmp_path):
    shutil.copy(CASES / "products_in_a_row.cu", tmp_path)
    assert portfix("migrate", "--external", cwd=tmp_path).status == 0
    passing(stand_in(tmp_path, "products_in_a_row.cu", "-g", "-o", "products", archs=list(LIMITS)))

    def instructions(arch, threads, rounds, more):
        done = emulated("env", "PORTFIX_RUN_STATISTICS=1", tmp_path / "products", threads, rounds, more, arch=arch)
        assert done.stdout == "0 wrong\n", (arch, threads, more, done.stderr)
        return int(re.search(r"(\d+) wave instructions", done.stderr)[1])

    for arch, limit in LIMITS.items():
        instructions(arch, threads=96, rounds=1, more=2)
        lanes = 64 if arch.startswith("gfx9") else 32
        for_a_round = instructions(arch, lanes, rounds=3, more=0) - instructions(arch, lanes, rounds=2, more=0)
        assert for_a_round / 16 <= limit, arch


def test_a_tile_that_no_large_block_could_hold_on_nvidia_gets_more_registers(tmp_path):
    shutil.copy(CASES / "large_tiles.cu", tmp_path)
    assert portfix("migrate", "--external", cwd=tmp_path).status == 0

    def most_threads(archs, *options):
        passing(stand_in(tmp_path, "large_tiles.cu", *options, "-o", "tiles", archs=archs))
        return [emulated(tmp_path / "tiles", arch=arch).stdout.split() for arch in archs]

    assert most_threads(["gfx942", "gfx1100"]) == [["512", "1024", "1024", "1024"]] * 2
    assert most_threads(["gfx1100"], "-maxrregcount=64") == [["1024"] * 4]
