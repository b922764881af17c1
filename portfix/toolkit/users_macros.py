"""The headers that keep a project's macros with short names out of HIP's and the toolkit's templates."""

from portfix.core.tables import load_table
from portfix.toolkit.sources import TABLES

HIDING = "hide_short_names"
SHOWING = "show_short_names"


def headers() -> dict[str, str]:
    """By their names, less the `.h`."""
    names = load_table(TABLES / "dialect.toml")["of_users"]["short_names"].split()
    pushes = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names)
    pops = "".join(f'#pragma pop_macro("{name}")\n' for name in names)
    return {
        HIDING: f"// A project's macros of these names are undefined until {SHOWING}.h.\n{pushes}",
        SHOWING: f"// Undoes {HIDING}.h.\n{pops}",
    }
