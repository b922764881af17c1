"""What `data/instructions.toml` says about PTX."""

from pathlib import Path

from portfix.core.tables import load_table

TABLE = load_table(Path(__file__).parent / "data" / "instructions.toml")
_NAMES = frozenset(TABLE["names"].split())


def is_ptx(mnemonic: str) -> bool:
    """Few of PTX's instructions are written without a dot, and most of other processors' are."""
    name, dot, _ = mnemonic.partition(".")
    return mnemonic in TABLE["bare"] or (bool(dot) and name in _NAMES)
