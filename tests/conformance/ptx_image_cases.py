"""PTX's instructions for textures and surfaces."""

from .case import Case
from .ptx_cases import statement

_X, _Y, _Z = (("f32", f"place({axis}, 0)") for axis in range(3))
_COLUMN, _ROW, _SLICE = (("s32", f"small({axis}, {count}, -2)") for axis, count in enumerate((11, 9, 7)))
_LAYER = ("u32", "small(3, 5, -1)")
_DIRECTION = [("f32", f"unit({axis})") for axis in (0, 1, 2, 2)]
_LEVEL = ("f32", "unit(3) * 2 + 1")
_HANDLE = ("u64", "handle")
_FLOATS = "float4, float"


def _texture(shape, texel=_FLOATS, mode="Clamp", filters=0, as_share=0, flags="0"):
    return f"texture_of<{texel}>({shape}, cudaAddressMode{mode}, {filters}, 0, {as_share}, {flags})"


def _numbered(first, count):
    return ", ".join(f"%{first + at}" for at in range(count))


def _read(mnemonic, results, place, handle, level=()):
    count = len(results)
    text = f"{mnemonic} {{{_numbered(0, count)}}}, [%{count}, {{{_numbered(count + 1, len(place))}}}]"
    if level:
        text += f", %{count + 1 + len(place)}"
    case = statement(f"{text};", results, [_HANDLE, *place, *level], f"{mnemonic} of {handle}")
    return case._replace(handle=handle)


def _textures():
    floats = ["f32"] * 4
    for geometry, shape, place in (
        ("1d", "array1", [_X]),
        ("2d", "array2", [_X, _Y]),
        ("3d", "array3", [_X, _Y, _Z, _Z]),
        ("a1d", "layered1", [_LAYER, _X]),
        ("a2d", "layered2", [_LAYER, _X, _Y, _Y]),
    ):
        yield _read(f"tex.{geometry}.v4.f32.f32", floats, place, _texture(shape, mode="Border", filters=1))
        whole = [{_X: _COLUMN, _Y: _ROW, _Z: _SLICE}.get(item, item) for item in place]
        yield _read(f"tex.{geometry}.v4.f32.s32", floats, whole, _texture(shape, filters=1))
    yield _read("tex.cube.v4.f32.f32", floats, _DIRECTION, _texture("cube"))
    yield _read("tex.acube.v4.f32.f32", floats, [_LAYER, *_DIRECTION[:3]], _texture("layered_cube"))
    yield _read("tex.base.2d.v4.f32.f32", floats, [_X, _Y], _texture("pitched"))
    mipmap = "texture_of<float4, float>(mipmap, cudaAddressModeClamp, 1, 1, 0)"
    yield _read("tex.level.2d.v4.f32.f32", floats, [("f32", "place(0, 1)"), ("f32", "place(1, 1)")], mipmap, [_LEVEL])
    yield _read("tex.2d.v4.f32.s32", floats, [_COLUMN, _ROW], mipmap)
    for result, texel, as_share in (
        ("f32", "float, float", 0),
        ("s32", "short2, short", 0),
        ("u32", "uchar4, unsigned char", 0),
        ("f32", "uchar2, unsigned char", 1),
    ):
        yield _read(f"tex.1d.v4.{result}.s32", [result] * 4, [_COLUMN], _texture("linear", texel, as_share=as_share))
        made = _texture("array2", texel, "Border", as_share=as_share)
        yield _read(f"tex.2d.v4.{result}.f32", [result] * 4, [_X, _Y], made)
    yield _read("tex.2d.v4.f32.f32", floats, [_X, _Y], _texture("array2", "float2, float", filters=1))
    yield _read("tex.1d.v4.f32.f32", floats, [_X], _texture("linear"))
    yield _read("tex.2d.v4.f16.f32", ["f16"] * 4, [_X, _Y], _texture("array2", filters=1))
    yield _read("tex.2d.v2.f16x2.f32", ["f16x2"] * 2, [_X, _Y], _texture("array2", filters=1))
    for channel, texel in (("r", _FLOATS), ("b", _FLOATS), ("a", "float2, float")):
        made = _texture("array2", texel, flags="cudaArrayTextureGather")
        yield _read(f"tld4.{channel}.2d.v4.f32.f32", floats, [_X, _Y], made)


def _surfaces():
    for geometry, shape, data, size, mode, place in (
        ("1d", "array1", "b8", 1, "clamp", ["x"]),
        ("2d", "array2", "v2.b32", 8, "zero", ["x", _ROW]),
        ("3d", "array3", "v4.b16", 8, "clamp", ["x", _ROW, _SLICE, _SLICE]),
        ("a1d", "layered1", "b64", 8, "zero", [("u32", "1"), "x"]),
        ("a2d", "layered2", "b32", 4, "clamp", [("u32", "1"), "x", _ROW, _ROW]),
    ):
        count = int(data[1]) if data.startswith("v") else 1
        kind = {"b8": "u16", "16": "u16", "32": "u32", "64": "u64"}[data[-2:]]
        place = [("s32", f"small(0, 11, -2) * {size}") if item == "x" else item for item in place]
        texel = {1: "unsigned char, unsigned char", 4: "int, int", 8: "int2, int"}[size]
        form = f"b.{geometry}.{data}.{mode}"
        load = _read(f"suld.{form}", [kind] * count, place, f"surface_of<{texel}>({shape})")
        sources = [_HANDLE, *place]
        inputs = ", ".join(f'"{"l" if item == _HANDLE else "r"}"({item[1]})' for item in sources)
        values = ", ".join(str(7 + at) for at in range(count))
        store = f'asm volatile("sust.{form} [%0, {{{_numbered(1, len(place))}}}], {{{values}}};" :: {inputs});'
        code = f"if (threadIdx.x % 16 == 0) {store} __syncthreads(); {load.code}"
        yield Case(f"sust.{form}", code, load.handle)


def instructions():
    return [*_textures(), *_surfaces()]
