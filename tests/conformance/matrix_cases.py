"""Tensor cores: PTX's instructions, and nvcuda::wmma."""

import re
from itertools import product

from .case import Case
from .ptx_cases import spelled_out, statement

_BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "s32": 32, "f64": 64, "s4": 4, "u4": 4, "b1": 1}
# Small whole numbers, whose sums are exact, and then any.
_WORDS = {
    "f16": (
        "__floats2half2_rn(small({0}, 7, -3), small({0} + 20, 7, -3))",
        "__floats2half2_rn(unit({0}), unit({0} + 20))",
    ),
    "bf16": (
        "__floats2bfloat162_rn(small({0}, 7, -3), small({0} + 20, 7, -3))",
        "__floats2bfloat162_rn(unit({0}), unit({0} + 20))",
    ),
    "tf32": ("float(small({0}, 7, -3))", "unit({0})"),
    "f32": ("float(small({0}, 7, -3))", "unit({0})"),
    "f64": ("double(small({0}, 7, -3))", "unit({0}) / 3.0"),
    "e4m3": ("in<unsigned>({0}) & 0x88888888 | 0x40404040",),
    "e5m2": ("in<unsigned>({0}) & 0x86868686 | 0x40404040",),
}
_PRODUCTS = (
    "m16n8k{8,16}.row.col.{f32.f16.f16.f32,f16.f16.f16.f16,f32.bf16.bf16.f32}",
    "m16n8k{4,8}.row.col.f32.tf32.tf32.f32",
    "{m8n8k16,m16n8k16,m16n8k32}.row.col.{s32.s8.s8,s32.u8.s8,satfinite.s32.u8.u8}.s32",
    "{m8n8k32,m16n8k32,m16n8k64}.row.col.s32.s4.u4.s32",
    "m16n8k32.row.col.f32.{e4m3.e4m3,e5m2.e4m3}.f32",
    "{m8n8k4,m16n8k4,m16n8k8,m16n8k16}.row.col.f64.f64.f64.f64",
    "{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{xor,and}.popc",
)
_VOLTAS_PRODUCTS = ("m8n8k4.{row,col}.{row,col}.{f32.f16.f16.f32,f16.f16.f16.f16}", "m8n8k4.row.col.f32.f16.f16.f16")
# With the lanes that give the metadata.
_SPARSE_PRODUCTS = {
    "sp.m16n8k16.row.col.f32.f16.f16.f32": (0, 3),
    "sp::ordered_metadata.m16n8k32.row.col.{f32.f16.f16.f32,f16.f16.f16.f16}": (1,),
    "sp.m16n8k32.row.col.f32.bf16.bf16.f32": (0,),
    "sp.m16n8k8.row.col.f32.tf32.tf32.f32": (2,),
    "sp::ordered_metadata.m16n8k16.row.col.f32.tf32.tf32.f32": (1,),
    "sp.m16n8k32.row.col.s32.u8.s8.s32": (0, 1),
    "sp::ordered_metadata.m16n8k64.row.col.{s32.s8.u8.s32.satfinite,s32.s4.s4.s32,f32.e4m3.e5m2.f32}": (0,),
    "sp.m16n8k64.row.col.s32.u4.s4.s32": (1,),
    "sp::ordered_metadata.m16n8k128.row.col.s32.s4.u4.s32.satfinite": (0,),
}
# An infinity in a few places of a word of halves, and subnormal numbers in the others.
_EXTREME = "small({0}, 40) ? small({0} + 20, 8) * 0x10001u : 0x7c00u"


def _register_counts(form):
    """Of the result and the three operands, each with its type."""
    kinds = re.findall(r"\.((?:[bt]?f|[bsu]|e\dm)\d+)", form)
    m, n, k = map(int, re.search(r"m(\d+)n(\d+)k(\d+)", form).groups())
    elements = [m * n, m * k // (2 if form.startswith("sp") else 1), k * n, m * n]
    lanes = 8 if form.startswith("m8n8k4") and kinds[1] == "f16" else 32
    bits = (min(_BITS.get(kind, 8), 32) for kind in kinds)
    return [(count * size // (32 * lanes), kind) for count, size, kind in zip(elements, bits, kinds, strict=True)]


def _product(form, style, remark="", metadata=None, selector=None, right=None):
    """`right` takes the place of the usual words of the right operand."""
    counts = _register_counts(form)
    styles = [_WORDS.get(kind, ("in<unsigned>({0})",)) for _, kind in counts[1:]]
    if style >= len(styles[0]):
        return None
    words = [styles[0][style], right or styles[1][style], styles[2][style]]
    groups = [[{"f16": "f16x2", "f32": "f32", "f64": "f64"}.get(kind, "u32")] * count for count, kind in counts]
    numbers = iter(range(99))
    listed = ", ".join("{" + ",".join(f"%{next(numbers)}" for _ in group) + "}" for group in groups)
    if metadata:
        listed += f", %{next(numbers)}, {selector:#x}"
    numbers = iter(range(99))
    sources = [
        (kind, word.format(next(numbers))) for group, word in zip(groups[1:], words, strict=True) for kind in group
    ]
    sources += [("u32", metadata)] if metadata else []
    mnemonic = re.sub(r"(?=m\d+n)", "sync.aligned.", form)
    return statement(f"mma.{mnemonic} {listed};", groups[0], sources, f"mma.{form}{remark}{' on fractions' * style}")


def _metadata(digits):
    """Eight of these hexadecimal digits, each of which names two places of four."""
    digit = f"(0x{digits}ull >> 4 * small(40 + i, {len(digits)}) & 15)"
    return f"[] {{ unsigned all = 0; for (int i = 0; i < 8; ++i) all |= {digit} << 4 * i; return all; }}()"


def _sparse_products():
    for pattern, selectors in _SPARSE_PRODUCTS.items():
        for form, selector in product(spelled_out(pattern), selectors):
            yield _product(
                form, 0, f" with selector {selector}", _metadata("4e" if "tf32" in form else "489cde"), selector
            )
    form = "sp.m16n8k32.row.col.f32.f16.f16.f32"
    yield _product(form, 1, "", _metadata("489cde"), 0)
    yield _product(form, 0, " with places in any order", _metadata("12346789bcde"), 0)
    yield _product(form, 0, " beside infinities", _metadata("489cde"), 0, "small({0}, 40) ? 0x3c004000u : 0x7c00u")


def _tile(condition):
    """Products in a row, which share operands. Some need the result of another."""
    mma = (
        'asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"'
        ' : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));'
    )
    return (
        f"auto mma = [](float4& d, unsigned* a, unsigned* b) {{ {mma} }}; unsigned w[8]; float4 c[3] = {{}}; "
        f"for (int i = 0; i < 8; ++i) w[i] = cast<unsigned>({_WORDS['f16'][0].format('i')}); "
        f'_Pragma("nounroll") for (int round = 0; {condition}; ++round) {{ '
        "mma(c[0], w, w + 4); mma(c[1], w, w + 6); mma(c[0], w + 4, w + 6); "
        "c[2].y += c[1].x; mma(c[2], w + 4, w); w[0] ^= 0x8000; } put(c[0], c[1], c[2]);"
    )


def instructions():
    products = (_product(form, style) for pattern in _PRODUCTS for form in spelled_out(pattern) for style in (0, 1))
    yield from filter(None, products)
    yield from (_product(form, 1) for pattern in _VOLTAS_PRODUCTS for form in spelled_out(pattern))
    yield from _sparse_products()
    yield _product("m16n8k16.row.col.f16.f16.f16.f16", 0, " on infinities and subnormal numbers", right=_EXTREME)
    yield Case("mma in a row", _tile("round < blockDim.x / 100"))
    yield Case("mma in a row, where a warp leaves the loop before the other", _tile("round < threadIdx.x / 32 % 3 + 1"))
    whole = _product("m16n8k16.row.col.f32.f16.f16.f32", 0)
    declarations, _, rest = whole.code.partition("asm ")
    call, _, kept = rest.rpartition(" put(")
    code = f"{declarations}r0 = r1 = r2 = r3 = 0; if (threadIdx.x / 32 % 3 == 1) asm {call} put({kept}"
    yield Case("mma where the warps of a wave diverge", code)
    stage = "uint4* stage = (uint4*)arena; __syncthreads(); stage[threadIdx.x] = in<uint4>(0); __syncthreads(); "
    row = ("u32", "unsigned(__cvta_generic_to_shared(stage + (threadIdx.x ^ 5)))")
    for form in spelled_out("x{1,2,4}{,.trans}"):
        count = int(form[1])
        listed = ", ".join(f"%{at}" for at in range(count))
        load = statement(
            f"ldmatrix.sync.aligned.m8n8.{form}.shared.b16 {{{listed}}}, [%{count}];", ["u32"] * count, [row]
        )
        listed = ", ".join(f"%{at + 2}" for at in range(count))
        text = f"stmatrix.sync.aligned.m8n8.{form}.shared.b16 [%1], {{{listed}}}; bar.sync 0; ld.shared.u64 %0, [%1+8];"
        store = statement(text, ["u64"], [row, *["u32"] * count])
        yield from (case._replace(code=stage + case.code) for case in (load, store))
    yield statement("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;", ["u32"], ["u32"])


def _packed_fragments():
    for depth, element, call in (
        (32, "s4", "mma_sync(d, a, b, c, true)"),
        (32, "u4", "mma_sync(d, a, b, c)"),
        (128, "b1", "bmma_sync(d, a, b, c)"),
        (128, "b1", "bmma_sync(d, a, b, c, experimental::bmmaBitOpAND, experimental::bmmaAccumulateOpPOPC)"),
    ):
        shape, kind = f"8, 8, {depth}", f"experimental::precision::{element}"
        code = (
            "using namespace nvcuda::wmma; __syncthreads(); auto* x = (unsigned*)arena[0]; auto* y = (int*)arena[1]; "
            "x[threadIdx.x] = mixed(threadIdx.x), y[threadIdx.x] = in<int>(1); __syncthreads(); "
            f"fragment<matrix_a, {shape}, {kind}, row_major> a; fragment<matrix_b, {shape}, {kind}, col_major> b; "
            f"fragment<accumulator, {shape}, int> c, d; fill_fragment(a, threadIdx.x - 9); "
            "put(a.x[0], int(a.num_elements), int(a.num_storage_elements), int(sizeof a), int(d.num_elements)); "
            f"load_matrix_sync(a, x, {depth}); load_matrix_sync(b, x + threadIdx.x / 32 * 8, {2 * depth}); "
            f"load_matrix_sync(c, y + threadIdx.x / 32 * 16, 16, mem_col_major); {call}; "
            "put(a.x[0], b.x[0], d.x[0], d.x[1]); __syncthreads(); "
            "if (threadIdx.x / 32 == 1) store_matrix_sync(y, d, 16, mem_row_major); __syncthreads(); put(y[threadIdx.x]);"
        )
        yield Case(f"wmma {shape}, {element}: {call}", code)


def fragments():
    wide = ("16, 16, 16", "32, 8, 16", "8, 32, 16")
    kinds = [
        ("__half", "float"),
        ("__half", "__half"),
        ("__nv_bfloat16", "float"),
        ("signed char", "int"),
        ("unsigned char", "int"),
    ]
    every = [
        *((shape, *kind) for shape in wide for kind in kinds),
        ("16, 16, 8", "precision::tf32", "float"),
        ("8, 8, 4", "double", "double"),
    ]
    for at, (shape, element, total) in enumerate(every):
        stored, orders = element.replace("precision::tf32", "float"), ("row_major", "col_major")
        left, right, result = orders[at % 2], orders[at // 2 % 2], orders[at // 3 % 2]
        least = 0 if "unsigned" in stored else -3
        code = (
            f"using namespace nvcuda::wmma; __syncthreads(); "
            f"auto* x = ({stored}*)arena[0]; auto* y = ({total}*)arena[1]; "
            f"for (int i = 0; i < 4; ++i) x[threadIdx.x * 4 + i] = float(small(i, 7, {least})), y[threadIdx.x * 4 + i] = float(small(i + 4, 7)); "
            f"__syncthreads(); fragment<matrix_a, {shape}, {element}, {left}> a; fragment<matrix_b, {shape}, {element}, {right}> b; "
            f"fragment<accumulator, {shape}, {total}> c, d; fill_fragment(d, 1); put(d.x[1], int(a.num_elements), int(b.num_elements)); "
            f"load_matrix_sync(a, x, 32); load_matrix_sync(b, x, 32); load_matrix_sync(c, y, 32, mem_{result}); "
            f"mma_sync(d, a, b, c); for (auto each : d.x) put(each); __syncthreads(); "
            f"if (threadIdx.x / 32 == 1) store_matrix_sync(y, d, 32, mem_{left}); __syncthreads(); put(y[threadIdx.x], y[threadIdx.x + 768]);"
        )
        yield Case(f"wmma {shape}, {element} into {total}", code)
        operands = code.partition("mma_sync(d")[0] + "for (auto each : a.x) put(each); for (auto each : b.x) put(each);"
        yield from [Case(f"wmma {shape}, the elements of {element} operands", operands)] if total != "__half" else []
    yield from _packed_fragments()
    yield Case("__float_to_tf32", "put(nvcuda::wmma::__float_to_tf32(in<float>(0)));")


_STORED = {
    "f16": "__half",
    "bf16": "__nv_bfloat16",
    "tf32": "float",
    "f32": "float",
    "f64": "double",
    "s8": "signed char",
    "u8": "unsigned char",
    "s32": "int",
    "s4": "signed char",
    "u4": "signed char",
    "b1": "signed char",
}


def _fragment(use, shape, kind):
    """The types of its registers."""
    m, n, k = map(int, re.findall(r"\d+", shape))
    elements = {"a": m * k, "b": k * n}.get(use, m * n)
    count = 8 if kind == "f16" and use in "ab" else elements * min(_BITS.get(kind, 8), 32) // 1024
    return [kind if kind in ("f32", "f64") else "u32"] * count


def _fragment_product(shape, d, element, c, layouts, space, stride, operation=""):
    """Loads the three operands, multiplies them and stores the result, all in one statement."""
    kinds = {"a": element, "b": element, "c": c, "d": d}
    results, listed = [], {}
    for use, kind in kinds.items():
        registers = _fragment(use, shape, kind)
        listed[use] = "{" + ",".join(f"%{len(results) + at}" for at in range(len(registers))) + "}"
        results += registers
    x, y, z = (f"[%{len(results) + at}]" for at in range(3))
    layout = dict(zip(kinds, layouts.split(), strict=True))
    forms = {use: f"{use}.sync.aligned.{layout[use]}.{shape}{space}.{kind}" for use, kind in kinds.items()}
    types = f"{d}.{c}" if element == "f16" else f"{d}.{element}.{element}.{c}{'.satfinite' * (element == 'u8')}"
    text = "".join(
        f"wmma.load.{forms[use]} {listed[use]}, {place}{stride}; " for use, place in zip("abc", (x, x, y), strict=True)
    )
    mma = f"wmma.mma{operation}.sync.aligned.{layout['a']}.{layout['b']}.{shape}.{types}"
    text += f"{mma} {', '.join(listed[use] for use in 'dabc')}; wmma.store.{forms['d']} {z}, {listed['d']}{stride};"
    address = ("u32", "unsigned(__cvta_generic_to_shared({}))") if space else ("u64", "{}")
    case = statement(text, results, [(address[0], address[1].format(name)) for name in "xyz"])
    least = 0 if element == "u8" else -3
    start = (
        f"__syncthreads(); auto* x = ({_STORED[element]}*)arena[0]; auto* y = ({_STORED[c]}*)arena[1]; "
        f"auto* z = ({_STORED[d]}*)(arena[0] + 4096); "
        f"for (int i = threadIdx.x; i < 4096 / sizeof *x; i += threads) x[i] = float(small(i, 7, {least})); "
        "for (int i = threadIdx.x; i < 4096 / sizeof *y; i += threads) y[i] = float(small(i + 4, 7)); "
        "for (int i = threadIdx.x; i < 4096 / sizeof *z; i += threads) z[i] = 0.f; __syncthreads(); "
    )
    end = " __syncthreads(); put(z[threadIdx.x], z[threadIdx.x + 256]);"
    return Case(f"{mma}{space}{stride}", start + case.code + end)


def fragment_instructions():
    for row in (
        ("m16n16k16", "f32", "f16", "f32", "row col row row", "", ", 32"),
        ("m16n16k16", "f16", "f16", "f32", "col row col row", ".shared", ""),
        ("m32n8k16", "f32", "f16", "f16", "col col row col", "", ""),
        ("m8n32k16", "f16", "f16", "f16", "row row col col", ".shared", ", 32"),
        ("m8n32k16", "f32", "bf16", "f32", "col row row col", "", ""),
        ("m16n16k16", "s32", "s8", "s32", "col row row row", "", ", 32"),
        ("m32n8k16", "s32", "u8", "s32", "row col col row", ".shared", ", 32"),
        ("m8n32k16", "s32", "s8", "s32", "row col row row", "", ""),
        ("m16n16k8", "f32", "tf32", "f32", "row row col col", "", ""),
        ("m8n8k4", "f64", "f64", "f64", "col col row col", "", ""),
        ("m8n8k32", "s32", "s4", "s32", "row col row col", "", ""),
        ("m8n8k32", "s32", "u4", "s32", "row col col row", ".shared", ", 32"),
        ("m8n8k128", "s32", "b1", "s32", "row col row row", "", "", ".xor.popc"),
        ("m8n8k128", "s32", "b1", "s32", "row col col col", ".shared", ", 128", ".and.popc"),
    ):
        yield _fragment_product(*row)
