"""Usage: launch_probe.py CODE_OBJECT [KERNEL X Y]...

Runs one block of each kernel, and prints the 512 words that it was given. An empty line follows each.
"""

import sys
from ctypes import CDLL, POINTER, byref, c_uint, c_void_p, pointer

hip = CDLL("libamdhip64.so")


def checked(error):
    if error:
        sys.exit(f"HIP error {error}")


def launch(module, name, x, y):
    kernel, out = c_void_p(), POINTER(c_uint)()
    checked(hip.hipModuleGetFunction(byref(kernel), module, name.encode()))
    checked(hip.hipMalloc(byref(out), 2048))
    checked(hip.hipMemset(out, 0, 2048))
    checked(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, int(x), int(y), 1, 0, None, byref(pointer(out)), None))
    for row in range(16):
        print(*(f"{word:x}" for word in out[32 * row : 32 * row + 32]))
    print()


path, *launches = sys.argv[1:]
module = c_void_p()
checked(hip.hipModuleLoad(byref(module), path.encode()))
for at in range(0, len(launches), 3):
    launch(module, *launches[at : at + 3])
