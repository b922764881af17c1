"""Runs in the Python that has PyTorch, which need not have portfix.

It is given a function's name and arguments as a JSON list, and answers in JSON on its last line.
"""

import importlib
import inspect
import json
import os
import re
import sys
import sysconfig


def described(above_driver: str) -> dict[str, list[str]]:
    sys.path.append(above_driver)  # Last, since a module there is called `cuda`.
    module = importlib.import_module("torch.utils.cpp_extension")
    standard = max(re.findall(r"-std=c\+\+\d\d", inspect.getsource(module)), default="-std=c++17")
    folders = [*module.include_paths(), sysconfig.get_path("include")]
    common = [standard, *(f"-I{folder}" for folder in folders), "-DTORCH_API_INCLUDE_EXTENSION_H"]
    return {
        "common": [*common, "-DTORCH_EXTENSION_NAME=extension"],
        "rocm": module.COMMON_HIP_FLAGS,
        "hipcc": module.COMMON_HIPCC_FLAGS,
        "nvcc": module.COMMON_NVCC_FLAGS,
        "toolkit": importlib.import_module("nvcc.pytorch").header_options(module),
    }


def hipified(folder: str, include_folders: list[str], sources: list[str]) -> dict[str, str]:
    """As `CUDAExtension` does it."""
    results = importlib.import_module("torch.utils.hipify.hipify_python").hipify(
        project_directory=folder,
        output_directory=folder,
        header_include_dirs=include_folders,
        includes=[os.path.join(folder, "*")],
        extra_files=sources,
        is_pytorch_extension=True,
        hipify_extra_files_only=True,
    )
    return {path: result.hipified_path for path, result in results.items() if result.hipified_path not in (None, path)}


def hipified_for_load(build_folder: str, include_folders: list[str], sources: list[str]) -> dict[str, str]:
    """As `load` does it: the copy of a source lies in a folder that has `hip` wherever its own has `cuda`."""
    results = importlib.import_module("torch.utils.hipify.hipify_python").hipify(
        project_directory=build_folder,
        output_directory=build_folder,
        header_include_dirs=include_folders,
        extra_files=sources,
        is_pytorch_extension=True,
    )
    return {path: result.hipified_path for path, result in results.items() if result.hipified_path not in (None, path)}


if __name__ == "__main__":
    name, *arguments = json.loads(sys.argv[1])
    print(f"\n{json.dumps(globals()[name](*arguments))}")
