"""Finds the objects and programs that a command answers for, although it may have found them up to date."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES
from portfix.toolkit import binaries
from portfix.toolkit.nvcc import record
from portfix.toolkit.nvcc.cache import place_for
from portfix.toolkit.nvcc.record import Product, Unit
from portfix.workflows.building.command import words_of
from portfix.workflows.building.trees import build_folder_above, is_build_folder
from portfix.workspace.writing import write_whole


class Scope(NamedTuple):
    own: list[Product]
    """This command has made them, now or before, or names them."""
    nearby: list[Product]
    """Another command has made them in the folders where this one builds."""
    folders: list[Path]
    """None, if the command names what it makes."""

    @property
    def products(self) -> list[Product]:
        return [*self.own, *self.nearby]


def units_of(products: Iterable[Product]) -> list[Unit]:
    """Each once, although an object and the program that holds it both list it."""
    return list({repr(unit): unit for product in products for unit in product.units}.values())


def scope_of(command: Sequence[str], made: Sequence[Product] = ()) -> Scope:
    """`made` is what the command has just made."""
    words = words_of(command)
    own = {product.path: product for product in _recorded(_remembered(command))}
    own |= {product.path: product for product in sorted(made, key=lambda product: product.stamp[1:])}
    folders = _folders_of(words)
    around = {product.path: product for folder in folders for product in record.under(folder)}
    named = [product for product in (around | own).values() if _is_named(product, words)]
    if named or _calls_a_compiler(words):
        own = {product.path: product for product in named} | own
        return Scope(list(own.values()), _archived(own.values(), around.values()), [])
    others = [product for product in around.values() if product.path not in own]
    return Scope(list(own.values()), _beside(list(own.values()), others, folders), folders)


def remember(command: Sequence[str], scope: Scope) -> None:
    """Its outputs may lie anywhere. If the cache cannot be written, the next verdict knows only their folders."""
    if scope.own:
        with suppress(PortfixError):
            write_whole(_memory_of(command), json.dumps([product.path for product in scope.own]).encode())


def forget_unlinked(before: Scope, made: Sequence[Product]) -> None:
    """An object that has been taken out of its program still lies there, and is no longer part of the build."""
    remade = {product.path for product in made if product.stamp}
    linked = [product for product in before.products if not _is_object(product)]
    earlier = _sources_of(product for product in linked if product.path in remade)
    dropped = earlier - _sources_of([*made, *(product for product in linked if product.path not in remade)])
    inputs = {path for product in made for path in product.other_inputs}
    for product in before.products:
        if _is_object(product) and product.path not in inputs and dropped & _sources_of([product]):
            record.forget(product)


def _is_object(product: Product) -> bool:
    return product.path.endswith((".o", ".obj"))


def _sources_of(products: Iterable[Product]) -> set[str]:
    return {unit.source for product in products for unit in product.units}


def _memory_of(command: Sequence[str]) -> Path:
    return place_for("builds", (os.getcwd(), list(command)))


def _remembered(command: Sequence[str]) -> list[str]:
    try:
        return list(map(str, json.loads(_memory_of(command).read_text())))
    except (OSError, ValueError, TypeError):
        return []


def _recorded(paths: Iterable[str]) -> Iterator[Product]:
    return filter(None, map(record.find, filter(os.path.isfile, paths)))


def _folders_of(words: Sequence[str]) -> list[Path]:
    """Those that the command names and that hold a build, or else the current one."""
    here = Path.cwd()
    values = {value for word in words for value in (word, word.partition("=")[2], _joined_folder(word))}
    named = sorted({Path(value).resolve() for value in values if os.path.isdir(value)})
    apart = [folder for folder in named if not here.is_relative_to(folder)]
    builds = [folder for folder in apart if is_build_folder(folder) or any(record.under(folder))]
    return builds or [here, *(folder for folder in apart if (folder / "Makefile").is_file())]


def _calls_a_compiler(words: Sequence[str]) -> bool:
    return os.path.basename(words[0]) == "nvcc" or any(os.path.splitext(word)[1] in UNIT_SUFFIXES for word in words)


def _joined_folder(word: str) -> str:
    return word[2:] if word.startswith(("-B", "-C")) else ""


def _is_named(product: Product, words: Sequence[str]) -> bool:
    targets = [word for word in words[1:] if not word.startswith("-")]
    name = os.path.basename(product.path)
    is_target = name in targets and not os.path.isdir(name)
    return is_target or any(os.path.abspath(word.rpartition("=")[2]) == product.path for word in targets)


def _archived(linked: Iterable[Product], around: Iterable[Product]) -> list[Product]:
    """`ar` is not watched, so the members of a library are known only by their names."""
    inputs = {path for product in linked for path in product.other_inputs}
    names = {name for path in inputs for name in binaries.member_names(Path(path))}
    return [product for product in around if product.path in inputs or os.path.basename(product.path) in names]


def _beside(own: list[Product], others: list[Product], folders: list[Path]) -> list[Product]:
    """A build folder further down belongs to another build, unless this one has used it, or has nothing else."""
    homes = {product.path: build_folder_above(Path(product.path)) for product in (*own, *others)}
    used = {None, *folders, *map(build_folder_above, folders), *(homes[product.path] for product in own)}
    kept = [product for product in others if homes[product.path] in used]
    return kept if kept or own else others
