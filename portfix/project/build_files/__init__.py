"""Reads the vendor branches of a project's build files: which sources AMD compiles, with which macros."""

from portfix.project.build_files.reading import Reading, names_amd, read

__all__ = ["Reading", "names_amd", "read"]
