"""Lists the headers of CUB and of Thrust's CUDA system, and those of rocThrust that ask which system is in use."""

import re

_FORWARDED = (
    *(f"cub/{folder}*.cuh" for folder in ("", "block/", "device/", "grid/", "iterator/", "thread/", "warp/")),
    "cub/detail/device_synchronize.cuh",
    "thrust/system/cuda/*.h",
    "thrust/system/cuda/detail/*.h",
)
_ASKS_FOR_THE_SYSTEM = re.compile(r"THRUST_DEVICE_SYSTEM\s*[=!]=")


def header_rows(nvidia_folders, rocm_folders):
    kinds = {}
    for folder in nvidia_folders:
        for pattern in _FORWARDED:
            kinds |= {path.relative_to(folder).as_posix(): "forwarded" for path in folder.glob(pattern)}
    for folder in rocm_folders:
        kinds |= dict.fromkeys(_asking_for_the_system(folder), "asks")
    return [f"{name}\t{kinds[name]}" for name in sorted(kinds)]


def _asking_for_the_system(folder):
    for path in folder.glob("thrust/**/*.*"):
        name = path.relative_to(folder).as_posix()
        is_read_in_another = name.startswith(("thrust/system/cuda/", "thrust/detail/config/"))
        if not is_read_in_another and _ASKS_FOR_THE_SYSTEM.search(path.read_text(errors="replace")):
            yield name
