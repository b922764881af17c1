"""What has to hold for any code, tried on seeded variations of the rules' examples and the hazard files."""

import random
import re
import subprocess
import textwrap
from itertools import pairwise
from pathlib import Path

import pytest
from support.command import REPOSITORY, make_files, portfix, snapshot
from support.seeds import SEEDS

from portfix.core.language import Language
from portfix.core.model import Span
from portfix.core.source import Source
from portfix.engine.registry import Registry
from portfix.languages.cpp.parsing.mask import mask
from portfix.languages.cpp.preprocessing.outline import Outline
from portfix.testing import analyse, run

RULES = Registry.installed().rules
HAZARDS = {path.stem: {"kernel.cu": path.read_text()} for path in sorted((REPOSITORY / "tests/hazards").glob("*.cu"))}
EXAMPLES = {
    f"{rule.name}-{at}": {rule.file_of(example): example.before, **example.beside}
    for rule in RULES
    for at, example in enumerate(rule.examples)
    if rule.languages == (Language.CPP,)
}
SAMPLES = HAZARDS | EXAMPLES
IN_A_LINE = (" ", "\t  ", "/**/", " /* a(b, {c; */ ", " \\\n ")
IN_CODE = (*IN_A_LINE, "\n", "\n\n    ", " // it's std::clamp(\n", "/*\n*/")


def spread_out(code, chance):
    """Puts filling where there is white space already, and beside punctuation."""
    outline = Outline(Source(Path("k.cu"), code.encode()))
    tokens, pieces, read = outline.tokens(Span(0, len(outline.code))), [], 0
    for left, right in pairwise(tokens):
        directive = outline.directive_at(left.start_byte)
        is_apart = left.end_byte < right.start_byte or {left.text, right.text} & set("(),;{}[]")
        may_fill = directive is None or (
            directive.keyword != "include" and left.start_byte > directive.argument.start_byte
        )
        if (
            is_apart
            and may_fill
            and left.text != "/"
            and directive is outline.directive_at(right.start_byte)
            and chance.random() < 0.5
        ):
            pieces += code.encode()[read : left.end_byte].decode(), chance.choice(IN_A_LINE if directive else IN_CODE)
            read = left.end_byte
    return "".join(pieces) + code.encode()[read:].decode()


def varied(files, change):
    name, code = next(iter(files.items()))
    return {**files, name: change(code)}


def mangled(code, chance):
    words = re.findall(r"\w+|\s+|.", code)
    for _ in range(3):
        at = chance.randrange(len(words))
        words[at : at + chance.randrange(3)] = chance.sample(words, chance.randrange(3))
    return "".join(words)


def places(files):
    """Each finding's rule, and how many tokens stand before it."""
    outline = Outline(Source(Path("k.cu"), textwrap.dedent(next(iter(files.values()))).encode()))
    return sorted(
        (item.rule, item.severity, len(outline.tokens(Span(0, item.start_byte)))) for item in run(RULES, files).findings
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_comments_and_white_space_change_no_finding(sample, seed):
    spread = varied(SAMPLES[sample], lambda code: spread_out(code, random.Random(f"{sample}{seed}")))
    assert places(spread) == places(SAMPLES[sample]), next(iter(spread.values()))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_fixing_converges_even_on_broken_code(sample, seed):
    chance = random.Random(f"{sample}{seed}")
    fixed = run(RULES, varied(SAMPLES[sample], lambda code: mangled(spread_out(code, chance), chance))).files
    assert run(RULES, fixed).files == {name: textwrap.dedent(text) for name, text in fixed.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_masking_keeps_every_offset(seed):
    chance = random.Random(seed)
    for files in SAMPLES.values():
        file = analyse(mangled(spread_out(next(iter(files.values())), chance), chance) + "// größe")
        masked = mask(file.outline, file.qualifiers, file.launches, file.asm_statements, file.choices)
        assert len(masked) == len(file.trees.code) == len(file.outline.code) == len(file.source.text)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_patch_and_apply_agree_with_any_number_of_jobs(tmp_path, seed):
    chance, files = random.Random(seed), {}
    for name, sample in HAZARDS.items():
        code = spread_out(sample["kernel.cu"], chance).replace("\n", chance.choice(["\n", "\r\n"]))
        files[f"{chance.choice('abc')}/{name}.cu"] = chance.choice([str.rstrip, str])(code)
    patched, applied = (make_files(tmp_path / name, files) for name in ("patched", "applied"))
    patch = portfix("apply", "--dry-run", "--unsafe-fixes", "-j1", cwd=patched).raw
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True)
    portfix("apply", "--unsafe-fixes", "-j2", cwd=applied)
    assert snapshot(patched) == snapshot(applied)
