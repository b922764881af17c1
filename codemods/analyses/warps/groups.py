"""Which of CUDA's cooperative groups an expression is."""

from portfix.api import syntax

from .calls import Place, declared_with, origin

WHOLE_BLOCK = 1024


def group_size(group: Place) -> int | None:
    """A tile's size, `WHOLE_BLOCK`, or None for anything else."""
    for place in (group, origin(group)):
        names = declared_with(place)
        tile = names.get("thread_block_tile") or names.get("tiled_partition")
        if tile:
            name = syntax.qualified_name(syntax.whole_name(tile))
            sizes = name.template_arguments if name else None
            size = place.file.values.integer(syntax.first_child(sizes)) if sizes else None
            if size:
                return size
        elif "thread_block" in names or "this_thread_block" in names:
            return WHOLE_BLOCK
    return None
