"""Python, read with libcst. It is never run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import libcst as cst
else:

    class _Libcst:
        """libcst takes half a second to import, so that waits until a name of it is used."""

        def __getattr__(self, name):
            import libcst

            setattr(self, name, getattr(libcst, name))
            return getattr(libcst, name)

    cst = _Libcst()

__all__ = ["cst"]
