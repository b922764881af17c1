"""What no plain declaration shows: operators, layouts, groups, CUB, cuRAND, libcu++ and textures."""

from itertools import product

from .case import Case, of_expressions
from .ptx_cases import spelled_out


def _each(*patterns):
    """In a pattern, `;` stands for a comma."""
    return [text.replace(";", ",") for pattern in patterns for text in spelled_out(pattern)]


def _after(start, *patterns):
    return [Case(text, f"{start} put({text});") for text in _each(*patterns)]


def small_float_operators(one):
    for kind in (one, f"{one}2"):
        start = f"{kind} a = in<{kind}>(0), b = in<{kind}>(1);"
        for case in _after(start, "a {+,-,*,/,+=,-=,*=,/=,==,!=,<,<=,>,>=} b", "{+,-,++,--}a", "a{++,--}"):
            yield case._replace(name=f"{case.name} on {kind}")
    numbers = "float,double,short,unsigned,int,long,u64"
    yield from of_expressions(
        *_each(
            f"{one}(in<{{{numbers}}}>(0))", f"static_cast<{{float,int,unsigned,u64,bool,signed char}}>(in<{one}>(0))"
        )
    )
    yield from of_expressions(f"sizeof({one}), alignof({one}), sizeof({one}2), alignof({one}2)")


def fp8_types():
    for form in ("e4m3", "e5m2"):
        yield from of_expressions(*_each(
            f"__nv_fp8_{form}(in<{{float,double,__half,__nv_bfloat16,int,u64}}>(0)).__x",
            f"static_cast<{{float,double,__half,__nv_bfloat16,int,unsigned char,long long,bool}}>(cast<__nv_fp8_{form}>(threadIdx.x))",
            f"__nv_fp8x2_{form}(in<{{float2,double2,__half2,__nv_bfloat162}}>(0)).__x",
            f"{{float2,__half2}}(cast<__nv_fp8x2_{form}>(in<int>(0)))",
            f"__nv_fp8x4_{form}({{in<float4>(0),in<__half2>(0); in<__half2>(1)}}).__x",
            f"float4(cast<__nv_fp8x4_{form}>(in<int>(0)))",
            f"alignof(__nv_fp8{{,x2,x4}}_{form})",
        ))  # fmt: skip


def vectors():
    for stem in _each("{u,}{char,short,int,long,longlong}", "float", "double"):
        yield Case(
            f"the layout of {stem}1 to {stem}4",
            "".join(f"put(sizeof({stem}{n}), alignof({stem}{n})); " for n in range(1, 5)),
        )
    yield from of_expressions("float4{in<float>(0)}", "char4{-1, 2, 3, 4}.x < 0", "std::is_aggregate<int2>::value")


def language():
    kinds = "int,unsigned,long,u64,float,double"
    yield from of_expressions(*_each(
        "{min,max}(in<{short,unsigned char}>(0); in<{int,signed char}>(1))",
        "{min,max}(threadIdx.x; in<int>(1))",
        f"static_cast<{{float,double}}>(in<{{{kinds}}}>(0))",
        "static_cast<{int,unsigned}>(in<float>(0))",
        "static_cast<{int,unsigned,long long,u64}>(fmin(fabs(in<double>(0)); 4e18))",
        "in<{float,double}>(0) {+,*,/} in<float>(1)",
        "{pow,ldexp}(unit(0) + 2; small(1; 9; -4))",
        "{abs,sqrt,floor,fabs}(small(0; 99))",
    ))  # fmt: skip


def groups():
    start = "namespace cg = cooperative_groups; auto block = cg::this_thread_block(); int x = small(0, 4); float y = unit(1);"
    shared = (
        "g.thread_rank(); g.size(); g.meta_group_rank(); g.meta_group_size()",
        "g.shfl(y; 1); g.any(x == 0); g.all(x < 3)",
        "cg::reduce(g; x; cg::{plus,less,bit_xor}<int>())",
    )
    lanes = (
        "g.shfl_up(y; 1); g.shfl_down(y; 2)",
        "g.ballot(x); g.match_any(x); g.match_all(x / 4; x)",
        "cg::{in,ex}clusive_scan(g; x)",
        "cg::invoke_one_broadcast(g; [] { return 5; })",
    )
    for made, patterns in {
        "cg::tiled_partition<32>(block)": (
            *shared,
            *lanes[:3],
            "g.shfl_xor(y; 3)",
            "cg::reduce(g; y; cg::plus<float>())",
        ),
        "cg::tiled_partition<8>(cg::tiled_partition<32>(block))": (*shared, *lanes[:3]),
        "cg::tiled_partition<128>(block)": shared,
        "cg::labeled_partition(cg::tiled_partition<32>(block), threadIdx.x % 3)": (*shared, *lanes[:3]),
        "cg::binary_partition(cg::tiled_partition<32>(block), threadIdx.x % 3 == 0)": (*shared, *lanes[:3]),
        "cg::coalesced_threads()": (*shared, *lanes[:3]),
    }.items():
        for case in _after(f"{start} auto g = {made}; g.sync();", *patterns):
            yield case._replace(name=f"{case.name} of {made}")
    yield from _after(start, "block.thread_rank(); block.size(); block.group_dim().x; cg::this_grid().thread_rank()")


def cub():
    start = "int x[3] = {small(0, 99), small(1, 99), small(2, 99)}, y[3] = {}, z = 0; __syncthreads();"
    data = "(int*)shared->cells"
    for kind, call in (
        ("WarpReduce<int>", "z = it.Sum(x[0]); z *= threadIdx.x % 32 == 0;"),
        ("WarpReduce<int, 8>", "z = it.Sum(x[0], 5); z *= threadIdx.x % 8 == 0;"),
        ("WarpScan<int>", "it.InclusiveSum(x[0], y[0], z), it.ExclusiveSum(x[1], y[1]), y[2] = it.Broadcast(x[2], 3);"),
        ("WarpExchange<int, 3>", "it.BlockedToStriped(x, y);"),
        ("WarpLoad<int, 3, cub::WARP_LOAD_STRIPED>", f"cell<int4>(shared, 0), cell<int4>(shared, 1), cell<int4>(shared, 2), cell<int4>(shared, 3), __syncthreads(), it.Load({data}, y);"),
        ("WarpMergeSort<int, 3>", "it.Sort(x, [](int a, int b) { return a < b; });"),
        ("BlockReduce<int, threads>", "z = it.Sum(x); z *= threadIdx.x == 0;"),
        ("BlockScan<int, threads>", "it.ExclusiveSum(x, y, z);"),
        ("BlockRadixSort<int, threads, 3>", "it.Sort(x);"),
        ("BlockDiscontinuity<int, threads>", "it.FlagHeads(y, x, [](int a, int b) { return a / 30 != b / 30; });"),
        ("BlockExchange<int, threads, 3>", "it.BlockedToStriped(x, y);"),
        ("BlockExchange<int, threads, 3>", "it.BlockedToWarpStriped(x, y);"),
        ("BlockExchange<int, threads, 3>", "it.WarpStripedToBlocked(x, y);"),
        ("BlockStore<int, threads, 3, cub::BLOCK_STORE_WARP_TRANSPOSE>", f"it.Store({data}, x), x[0] = x[1] = x[2] = 0, __syncthreads(), cub::LoadDirectWarpStriped(threadIdx.x, {data}, y);"),
    ):  # fmt: skip
        own = "threadIdx.x / 8" if ", 8" in kind else "threadIdx.x / 32" if kind.startswith("Warp") else "0"
        made = f"__shared__ cub::{kind}::TempStorage room[{32 if ', 8' in kind else 8 if own != '0' else 1}]; cub::{kind} it(room[{own}]);"
        yield Case(
            f"{kind}: {call}", f"{start} {made} {call} put(x[0], x[1], x[2], y[0], y[1], y[2], z); __syncthreads();"
        )


def curand():
    common = (
        "curand{,_uniform,_uniform_double,_normal,_normal2,_normal_double,_normal2_double}(&s)",
        "curand_log_normal{,2,_double,2_double}(&s; 0.5; 0.25)",
    )
    philox = ("curand{4,_uniform4,_uniform2_double,_normal4}(&s)", "curand_log_normal4(&s; 0.5; 0.25)")
    for state, patterns in {"curandState": common, "curandStatePhilox4_32_10_t": (*common, *philox)}.items():
        for call in _each(*patterns):
            yield Case(
                f"{call} on {state}",
                f"{state} s; curand_init(in<u64>(0), 0, threadIdx.x % 2, &s); put({call}); put({call}); put({call});",
            )
        start = f"{state} s; curand_init(1234, in<u64>(0) & 0x8000010000000f03, in<u64>(1) & 0x4000000100000037, &s);"
        yield Case(
            f"curand_init on {state}",
            f"{start} put(curand(&s), sizeof s); skipahead(7ull, &s), skipahead_sequence(3ull, &s); put(curand(&s));",
        )


def libcudacxx():
    for kind, call in [
        *product(
            ("int", "u64", "short"),
            _each("fetch_{add,sub,and,or,xor,min,max}(b)", "exchange(b)", "compare_exchange_strong(b; 7)"),
        ),
        *product(("double",), _each("fetch_{add,sub}(b)", "load(cuda::memory_order_acquire)")),
    ]:
        start = f"{kind}* a = cell<{kind}>(shared, 0); {kind} b = in<{kind}>(1); cuda::atomic_ref<{kind}, cuda::thread_scope_device> it(*a);"
        yield Case(f"atomic_ref<{kind}>::{call}", f"{start} put(it.{call}); put(*a, b);")
    block = "auto block = cooperative_groups::this_thread_block(); int* stage = (int*)arena; int* from = (int*)shared->cells; "
    block += "block.sync(); for (int i = 0; i < 4; ++i) cell<int4>(shared, i); block.sync();"
    for name, code in {
        "atomic": "__shared__ cuda::atomic<int, cuda::thread_scope_block> n; n = 0; block.sync(); n += 2, ++n; block.sync(); put(n.load());",
        "barrier": "__shared__ cuda::barrier<cuda::thread_scope_block> b; if (!threadIdx.x) init(&b, threads); block.sync();"
        " for (int i = 1; i < 4; ++i) { cuda::memcpy_async(block, stage, from + i, 4 * threads, b); b.arrive_and_wait();"
        " put(stage[threadIdx.x ^ 77]); b.wait(b.arrive()); }",
        "pipeline": "__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state; auto p = cuda::make_pipeline(block, &state);"
        " for (int i = 0; i < 6; ++i) { p.producer_acquire(); cuda::memcpy_async(block, stage + i % 2 * threads, from + i, 4 * threads, p);"
        " p.producer_commit(); if (i) p.consumer_wait(), put(stage[(i - 1) % 2 * threads + (threadIdx.x ^ 77)]), p.consumer_release(); }"
        " p.consumer_wait(), p.consumer_release();",
        "__pipeline_memcpy_async": "__pipeline_memcpy_async(stage + threadIdx.x, from + threadIdx.x, 4, 1), __pipeline_commit(), __pipeline_wait_prior(0); put(stage[threadIdx.x]);",
        "cg::memcpy_async": "cooperative_groups::memcpy_async(block, stage, from, 4 * threads), cooperative_groups::wait(block); put(stage[threadIdx.x ^ 77]);",
        "array and span": "cuda::std::array<int, 3> a; a.fill(small(0, 9)), a[1] = 4; cuda::std::span<int> s(a); auto [x, y, z] = a; put(s.subspan(1)[0], s.size(), x + y + z);",
        "tuple and pair": "int a; float b; cuda::std::tie(a, b) = cuda::std::make_tuple(small(0, 9), unit(1)); auto p = cuda::std::make_pair(a, b);"
        " p = {2, b}; auto [x, y] = cuda::std::tuple<int, float>(a, b); put(a, p.first, cuda::std::get<1>(p), x, y);",
        "optional": "cuda::std::optional<int> o; put(o.value_or(3)); if (threadIdx.x % 2) o = 5; put(o.has_value()); o.emplace(7); put(*o, o.value()); o.reset(); put(bool(o));",
        "complex": "cuda::std::complex<float> a(small(0, 9), 2), b = a * a + cuda::std::conj(a); put(b.real(), b.imag(), cuda::std::norm(b));",
        "numbers": "put(cuda::std::numeric_limits<float>::max(), cuda::std::min(small(0, 9), 4), cuda::std::floor(unit(0)), cuda::std::popcount(in<unsigned>(0)),"
        " cuda::ceil_div(small(0, 99), 7), cuda::std::bit_cast<int>(unit(1)));",
    }.items():
        yield Case(name, f"{block} {code}")


_READS = {
    "pitched": "tex2D<{}>(handle, x, y)",
    "array1": "tex1D<{}>(handle, x)",
    "array2": "tex2D<{}>(handle, x, y)",
    "array3": "tex3D<{}>(handle, x, y, z)",
    "layered1": "tex1DLayered<{}>(handle, x, small(3, 5, -1))",
    "layered2": "tex2DLayered<{}>(handle, x, y, small(3, 5, -1))",
    "mipmap": "tex2DLod<{}>(handle, x, y, unit(3) * 2 + 1)",
    "cube": "texCubemap<{}>(handle, unit(0), unit(1), unit(2))",
}


def _texture(read, shape, mode="Clamp", filters=0, normalized=0, texel="float2, float", as_share=0, flags="0"):
    places = ", ".join(f"{axis} = place({at}, {normalized})" for at, axis in enumerate("xyz"))
    ways = [
        f"{texel.split(',')[0]} {shape}",
        mode,
        *["filtered"] * filters,
        *["normalized"] * normalized,
        *["as share"] * as_share,
    ]
    made = f"texture_of<{texel}>({shape}, cudaAddressMode{mode}, {filters}, {normalized}, {as_share}, {flags})"
    return Case(f"{read.partition('(')[0]} {' '.join(ways)}", f"float {places}; put({read});", made)


def textures():
    for shape, mode, filters, normalized in product(_READS, ("Wrap", "Clamp", "Mirror", "Border"), (0, 1), (0, 1)):
        if shape in ("array2", "array3") or (normalized and mode == "Clamp") or (shape.endswith("1") and normalized):
            yield _texture(_READS[shape].format("float2"), shape, mode, filters, normalized)
    for texel, result, as_share in (
        ("uchar4, unsigned char", "uchar4", 0), ("short, short", "short", 0), ("int2, int", "int2", 0), ("__half, __half", "float", 0),
        ("uchar4, unsigned char", "float4", 1), ("signed char, signed char", "float", 1), ("ushort2, unsigned short", "float2", 1),
        ("short, short", "float", 1),
    ):  # fmt: skip
        yield _texture(f"tex1Dfetch<{result}>(handle, small(0, 11, -2))", "linear", texel=texel, as_share=as_share)
        for filters in range(1 + result.startswith("float")):
            yield _texture(_READS["array2"].format(result), "array2", "Border", filters, 0, texel, as_share)
    for size in (5000, 9000, 20000, 40000, 100000):
        yield Case(
            f"tex1D filtered among {size}", "put(tex1D<float>(handle, fabsf(unit(0)) * 0.987f));", f"long_row({size})"
        )
    yield _texture("tex2Dgather<float4>(handle, x, y, 1)", "array2", flags="cudaArrayTextureGather")
    for (shape, stem, rest), mode in product(
        (
            ("array1", "1D", ""),
            ("array2", "2D", "y, "),
            ("array3", "3D", "y, z, "),
            ("layered2", "2DLayered", "y, 1, "),
        ),
        ("Zero", "Clamp"),
    ):
        where = f"handle, x * 8, {rest}cudaBoundaryMode{mode}"
        code = "int x = small(0, 11, -2), y = small(1, 9, -2), z = small(2, 5, -1); "
        code += f"int2 old = surf{stem}read<int2>({where}); __syncthreads(); if (threadIdx.x % 64 == 0) surf{stem}write(int2{{7, 8}}, {where}); "
        yield Case(
            f"surf{stem} {mode}",
            f"{code}__syncthreads(); put(old, surf{stem}read<int2>({where}));",
            f"surface_of<int2, int>({shape})",
        )
