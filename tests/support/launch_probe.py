"""Usage: launch_probe.py CODE_OBJECT KERNEL X Y. Prints the 512 words that one block of the kernel was given."""

import sys
from ctypes import CDLL, POINTER, byref, c_uint, c_void_p, pointer

hip, module, kernel, out = CDLL("libamdhip64.so"), c_void_p(), c_void_p(), POINTER(c_uint)()
path, name, x, y = sys.argv[1:]
error = (
    hip.hipModuleLoad(byref(module), path.encode())
    or hip.hipModuleGetFunction(byref(kernel), module, name.encode())
    or hip.hipMalloc(byref(out), 2048)
    or hip.hipMemset(out, 0, 2048)
    or hip.hipModuleLaunchKernel(kernel, 1, 1, 1, int(x), int(y), 1, 0, None, byref(pointer(out)), None)
)
if error:
    sys.exit(f"HIP error {error}")
for row in range(16):
    print(*(f"{word:x}" for word in out[32 * row : 32 * row + 32]))
