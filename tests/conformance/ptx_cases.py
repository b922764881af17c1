"""A case for each form of each PTX instruction that is translated."""

import re
from itertools import product

from .case import Case

# The C++ type of an input, and the type and the constraint of its register.
_KINDS = {
    "f32": ("float", "float", "f"),
    "f64": ("double", "double", "d"),
    "f16": ("__half", "unsigned short", "h"),
    "bf16": ("__nv_bfloat16", "unsigned short", "h"),
    "f16x2": ("__half2", "unsigned", "r"),
    "bf16x2": ("__nv_bfloat162", "unsigned", "r"),
    "tf32": ("float", "unsigned", "r"),
    "8x2": ("unsigned short", "unsigned short", "h"),
    "16": ("unsigned short", "unsigned short", "h"),
    "64": ("u64", "u64", "l"),
}
_ROUNDINGS = "{rn,rz,rm,rp}"
_INTEGERS = "{s,u}{16,32,64}"
_WARP = "0xffffffff"


def spelled_out(pattern):
    """As a shell expands `{a,b}`."""
    parts = re.split(r"\{([^{}]*)\}", pattern)
    choices = (part.split(",") if at % 2 else [part] for at, part in enumerate(parts))
    return ["".join(picked) for picked in product(*choices)]


def _kind(name):
    name = "8x2" if name.startswith("e") else name
    return _KINDS.get(name) or _KINDS.get(name[1:], ("unsigned", "unsigned", "r"))


def statement(text, results, sources, name=None):
    """`results` and `sources` name the types of the operands. A source may be a pair of a type and an expression."""
    given = [
        item if isinstance(item, tuple) else (item, f"in<{_kind(item)[0]}>({at})") for at, item in enumerate(sources)
    ]
    declared = "".join(f"{_kind(kind)[1]} r{at}; " for at, kind in enumerate(results))
    outputs = ", ".join(f'"={_kind(kind)[2]}"(r{at})' for at, kind in enumerate(results))
    inputs = ", ".join(f'"{_kind(kind)[2]}"(cast<{_kind(kind)[1]}>({value}))' for kind, value in given)
    kept = ", ".join(f"cast<{_kind(kind)[0]}>(r{at})" for at, kind in enumerate(results))
    return Case(name or text, f'{declared}asm volatile("{text}" : {outputs} : {inputs}); put({kept});')


def forms(pattern, signature, operands=None):
    """In a signature, T is the instruction's last type, F its first, and W twice as wide as T. The result comes first."""
    for mnemonic in spelled_out(pattern):
        types = [word for word in mnemonic.split(".") if re.fullmatch(r"([bt]?f|[bsu])\d+(x2)?|e\dm\dx2", word)]
        named = {"T": types[-1], "F": types[0], "W": {"16": "u32"}.get(types[-1][1:], "u64")}
        result, *sources = (named.get(word, word) for word in signature.split())
        listed = operands or ", ".join(f"%{at}" for at in range(len(sources) + 1))
        yield statement(f"{mnemonic} {listed};", [result], sources, None if operands else mnemonic)


def _with_predicate(pattern, operands, count=2):
    for mnemonic in spelled_out(pattern):
        kind = mnemonic.rpartition(".")[2]
        text = f"{{ .reg .pred p, q, c; setp.lt.u32 c, %1, 999; setp.eq.u32 q, 0, 1; {mnemonic} {operands}; "
        text += "selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2; }"
        yield statement(text, ["u32"], ["u32", *[kind] * count], f"{mnemonic} {operands}")


def integers():
    for pattern, signature in {
        f"{{add,sub,min,max,mul.lo,mul.hi,div,rem}}.{_INTEGERS}": "T T T",
        "{add,sub}.sat.s32": "T T T",
        "mul.wide.{s,u}{16,32}": "W T T",
        "mad.wide.{s,u}{16,32}": "W T T W",
        f"{{mad.lo,mad.hi,sad}}.{_INTEGERS}": "T T T T",
        "mul24.{lo,hi}.{s,u}32": "T T T",
        "{mad.hi.sat.s32,mad24.hi.sat.s32,mad24.lo.u32,mad24.hi.s32}": "T T T T",
        "{dp4a,dp2a.lo,dp2a.hi}.{s,u}32.{s,u}32": "T T T T",
        "{neg,abs}.s{16,32,64}": "T T",
        "{and,or,xor}.b{16,32,64}": "T T T",
        "{not,cnot}.b{16,32,64}": "T T",
        "{popc,clz}.b{32,64}": "u32 T",
        "brev.b{32,64}": "T T",
        "bfind{,.shiftamt}.{s,u}{32,64}": "u32 T",
        "{shl.b,shr.b,shr.u,shr.s}{16,32,64}": "T T u32",
        "shf.{l,r}.{clamp,wrap}.b32": "T T T T",
        "prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}": "T T T T",
        "bfe.{s,u}{32,64}": "T T u32 u32",
        "bfi.b{32,64}": "T T T u32 u32",
        "{bmsk.clamp.b,bmsk.wrap.b,szext.clamp.s,szext.wrap.s,szext.clamp.u}32": "T T T",
        "slct.b32.{s32,f32}": "F F F T",
        "set.{eq,ne,lt,le,gt,ge}.{u32.s32,f32.u16}": "F T T",
        "set.{lo,ls,hi,hs}.u32.u64": "F T T",
    }.items():
        yield from forms(pattern, signature)
    yield from forms("lop3.b32", "T T T T", "%0, %1, %2, %3, (0xf0 & 0xcc) ^ 0xaa")
    yield from _with_predicate("setp.{eq,lt,ge}.{s16,u32,s64}", "p|q, %2, %3")
    yield from _with_predicate("setp.lt.{and,or,xor}.s32", "p|q, %2, %3, !c")
    for first, second in product(spelled_out("{add,sub}.cc"), spelled_out("{add,sub}c")):
        for kind in ("u32", "u64"):
            text = f"{first}.{kind} %0, %3, %4; {second}.cc.{kind} %1, %5, %6; {second}.{kind} %2, 0, 0;"
            yield statement(text, [kind] * 3, [kind] * 4)
    for kind in spelled_out("{u,s}{32,64}"):
        text = f"mad.lo.cc.{kind} %0, %3, %4, %5; madc.hi.cc.{kind} %1, %3, %4, %6; madc.lo.{kind} %2, %5, %6, 0;"
        yield statement(text, [kind] * 3, [kind] * 4)


def reals():
    for pattern, signature in {
        f"{{add,sub,mul,div}}.{_ROUNDINGS}.{{f32,ftz.f32,f64}}": "T T T",
        "{add,sub,mul}{,.sat}.{f32,f16,f16x2,ftz.f16}": "T T T",
        "{add,sub,mul}.{bf16,bf16x2}": "T T T",
        f"fma.{_ROUNDINGS}.{{f32,ftz.sat.f32,f64}}": "T T T T",
        "{mad.rn.f32,fma.rn.sat.f16x2,fma.rn.ftz.f16}": "T T T T",
        "fma.rn{,.relu}.{f16,f16x2,bf16,bf16x2}": "T T T T",
        f"{{rcp,sqrt}}.{_ROUNDINGS}.{{f32,ftz.f32,f64}}": "T T",
        "{min,max}{,.NaN}.{f32,ftz.f32,f16,f16x2,bf16,bf16x2}": "T T T",
        "{min,max,copysign}.f64": "T T T",
        "{copysign,div.full}.f32": "T T T",
        "{neg,abs}.{f32,ftz.f32,f64,f16,f16x2,bf16,bf16x2}": "T T",
        "{rcp,sqrt,rsqrt,lg2,ex2}.approx{,.ftz}.f32": "T T",
        "{rcp.approx.ftz,rsqrt.approx}.f64": "T T",
        "tanh.approx.{f32,f16,f16x2,bf16,bf16x2}": "T T",
        "ex2.approx.{f16,f16x2,ftz.bf16,ftz.bf16x2}": "T T",
        "set.{eq,ne,lt,geu,neu,num,nan}.{u32.f32,f32.f64,u32.f16x2,f16x2.f16x2,f16.f32,bf16x2.bf16x2}": "F T T",
    }.items():
        yield from forms(pattern, signature)
    for mnemonic in spelled_out("{sin,cos}.approx.f32"):
        yield statement(f"{mnemonic} %0, %1;", ["f32"], [("f32", "unit(0) * 3")], mnemonic)
    yield statement("div.approx.f32 %0, %1, %2;", ["f32"], [("f32", "unit(0)"), ("f32", "unit(1)")], "div.approx.f32")
    yield from _with_predicate("setp.{eq,ne,le,gtu}.{f32,ftz.f32,f64,f16x2}", "p|q, %2, %3")
    yield from _with_predicate("testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64}", "p, %2", 1)
    yield from forms("add.f32", "T T", "%0, %1, 0f3FC00000")
    yield from forms("fma.rn.{f32,f64}", "T T", "%0, %1, 0d3FF8000000000000, -0.1")


def conversions():
    for pattern in (
        "cvt.{rni,rzi,rmi,rpi}.{s8,u8,s16,u32,s32,s64,u64}.{f16,f32,f64}",
        "cvt.{rni.sat.s8,rpi.ftz.s32,rni.sat.u16}.f32",
        "cvt.rzi.{s32,u16}.bf16",
        "cvt.{rni,rzi,rmi,rpi}.{f16.f16,f32.f32,f64.f64}",
        f"cvt.{_ROUNDINGS}.{{f16,bf16,f32}}.{{s16,u32,s64,f64}}",
        f"cvt.{_ROUNDINGS}.{{f16.f32,bf16.f32,f64.s64,f64.u64,f32.s8}}",
        "cvt.{f32.f16,f32.bf16,f64.f16,f64.f32,ftz.f64.f32,sat.f32.f32,rn.ftz.f32.f64,rn.sat.f16.f32,rn.bf16.f16}",
        "cvt.{rn,rz}.{relu,satfinite}.{f16,bf16}.f32",
        "cvt.{rna,rn,rz,rna.satfinite,rn.relu}.tf32.f32",
        "cvt.{u8,s8,u16,s16,u32,s32,u64,s64}.{s8,u16,s32,u64}",
        "cvt.sat.{u8,s8,u16,s16}.{s32,u32,s64}",
        "cvt.sat.{u32.s32,s32.u32,u64.s64,s64.u64}",
        "cvt.rn{,.relu}.f16x2.{e4m3,e5m2}x2",
        "cvt.rn.satfinite.{e4m3,e5m2}x2.f16x2",
    ):
        yield from forms(pattern, "F T")
    yield from forms("cvt.{rn,rz}{,.relu,.satfinite}.{f16,bf16}x2.f32", "F T T")
    yield from forms("cvt.rn.satfinite{,.relu}.{e4m3,e5m2}x2.f32", "F T T")
    yield from forms("cvt.pack.sat.{u16,s16}.s32", "T T T")
    yield from forms("cvt.pack.sat.{u8,s8,u4,s2}.s32.b32", "T T T T")


def video():
    mixed = "{u32.u32.u32,s32.s32.u32,u32.s32.s32}"
    every = "{u32.u32.u32,s32.s32.u32,u32.s32.s32,s32.s32.s32,s32.u32.u32,u32.u32.s32}"
    yield from forms(f"v{{add,sub,absdiff,min,max}}.{every}", "T T T", "%0, %1, %2.h1")
    yield from forms(f"v{{sub,absdiff,min,max}}.{every.replace(',u32.u32.s32', '')}.sat", "T T T", "%0, %1, %2")
    yield from forms("vadd.{s32.s32.u32,u32.s32.s32,s32.s32.s32,s32.u32.u32}.sat", "T T T", "%0, %1, %2")
    yield from forms(f"v{{add,absdiff}}.{mixed}.{{add,sat.add}}", "T T T T", "%0, %1.b2, %2.b0, %3")
    yield from forms("v{min,max}.{u32.u32.u32,s32.s32.s32}.{min,max}", "T T T T", "%0, %1, %2, %3")
    yield from forms(f"v{{add,sub}}.{mixed}", "T T T T", "%0.b1, %1.b3, %2.h0, %3")
    yield from forms("v{shl,shr}.{u32.u32,s32.s32}.u32.{clamp,wrap,sat.clamp}", "T T T", "%0, %1, %2.b0")
    yield from forms("v{shl,shr}.u32.u32.u32.clamp.add", "T T T T", "%0, %1, %2, %3")
    yield from forms(f"vmad.{mixed}{{,.po}}", "T T T T", "%0, %1.h0, %2, %3")
    yield from forms("vset.{u32.u32,s32.u32}.{lt,ne}.add", "T T T T", "%0, %1, %2.b1, %3")
    yield from forms(f"v{{add,sub,absdiff,avrg,min,max}}{{2,4}}.{mixed}.{{sat,add}}", "T T T T")
    yield from forms("vset{2,4}.{u32.u32,s32.s32}.{ge,eq.add}", "T T T T")
    yield from forms("vadd.u32.s32.s32.sat.min", "T T T T", "%0, %1, %2, %3")
    yield from forms("vadd.u32.s32.s32.sat", "T T T T", "%0.b2, %1, %2, %3")
    yield from forms("vadd4.s32.s32.u32", "T T T T", "%0.b20, %1.b0167, %2.b3355, %3")
    yield from forms("vsub2.u32.u32.u32", "T T T T", "%0.h1, %1.h02, %2.h31, %3")


def memory():
    place = ("u64", "cell<ulonglong2>(shared, 0)")
    for mnemonic in spelled_out(
        "ld.{global.s8,u8,volatile.global.s16,global.cg.b32,acquire.gpu.u32,relaxed.sys.global.u32}"
    ):
        yield statement(f"{mnemonic} %0, [%1+4];", ["u32"], [place])
    yield statement("ld.global.nc.u64 %0, [%1];", ["u64"], [("u64", "integer_edges + threadIdx.x % 32")])
    yield statement("ld.global.L1::no_allocate.v4.u32 {%0, %1, _, %2}, [%3];", ["u32"] * 3, [place])
    for mnemonic in spelled_out("st.{u8,global.cs.b16,global.wt.u32,release.gpu.global.u32}"):
        yield statement(f"{mnemonic} [%1+4], %2; ld.u64 %0, [%1];", ["u64"], [place, "u32"])
    atomics = "{add,min,max}.{s32,u64} {and,or,xor,exch}.b{32,64} {inc,dec}.u32 add.f64 add.noftz.{f16,f16x2,bf16x2}"
    for operation in (name for pattern in atomics.split() for name in spelled_out(pattern)):
        kind = operation.rpartition(".")[2]
        own, plain = ("u64", f"cell<{_kind(kind)[0]}>(shared, 0)"), {"h": "b16", "r": "b32"}.get(_kind(kind)[2], "b64")
        yield statement(f"atom.global.{operation} %0, [%2], %3; ld.{plain} %1, [%2];", [kind] * 2, [own, kind])
    yield statement("atom.acq_rel.cta.cas.b32 %0, [%2], %3, 7; ld.b32 %1, [%2];", ["u32"] * 2, [place, "u32"])
    yield statement(
        "red.relaxed.gpu.global.add.s32 [%1], %2; fence.acq_rel.gpu; membar.cta; ld.b32 %0, [%1];",
        ["u32"],
        [place, "u32"],
    )
    stage = "uint4* stage = (uint4*)arena; stage[threadIdx.x] = in<uint4>(3); "
    own = ("u32", "unsigned(__cvta_generic_to_shared(stage + threadIdx.x))")
    for text in (
        "st.shared.v2.u32 [%4+8], {%6, 5};",
        "atom.shared.add.u32 %0, [%4], %6;",
        *spelled_out("cp.async.{ca.shared.global [%4]@ [%5]@ 4,cg.shared.global.L2::128B [%4]@ [%5]@ 16};"),
        "cp.async.cg.shared.global [%4], [%5], 16, %6;",
        "{ .reg .pred p; setp.lt.u32 p, %6, 8; cp.async.ca.shared.global [%4], [%5], 8, p; }",
        "{ .reg .pred p; setp.lt.u32 p, %6, 8; @!p cp.async.ca.shared.global [%4+8], [%5], 8; }",
        "{ .reg .b64 h; createpolicy.fractional.L2::evict_first.b64 h, 1.0;"
        " cp.async.cg.shared.global.L2::cache_hint [%4], [%5], 16, h; }",
        "{ .reg .u64 a; cvt.u64.u32 a, %4; cvta.shared.u64 a, a; st.u32 [a], %6;"
        " cvta.to.shared.u64 a, a; st.shared.u32 [a+4], 9; }",
    ):
        whole = f"{text.replace('@ ', ', ')} cp.async.commit_group; cp.async.wait_group 0; ld.shared.v4.u32 {{%0,%1,%2,%3}}, [%4];"
        case = statement(whole, ["u32"] * 4, [own, place, ("u32", "small(0, 17)")], text.replace("@ ", ", "))
        yield case._replace(code=stage + case.code)


def control():
    for text, results, sources in (
        ("mov.b64 {%0, %1}, %2;", "u32 u32", "u64"),
        ("mov.b64 %0, {%1, %2, %2, %1};", "u64", "u16 u16"),
        ("{ .reg .b8 a<4>; mov.b32 {a0, a1, a2, a3}, %1; mov.b32 %0, {a3, a0, a2, a1}; }", "u32", "u32"),
        ("{ .reg .f16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h; }", "f32", "f16x2"),
        ("mov.u32 %0, %%tid.x; mov.u32 %1, %%ntid.x; add.u32 %0, %0, %2;", "u32 u32", "u32"),
        ("{ .reg .u32 t; mov.u32 t, 1; { .reg .u32 t; mov.u32 t, %1; } add.u32 %0, t, %1; }", "u32", "u32"),
        ("{ .reg .pred p; .reg .u32 n; mov.u32 n, %1; mov.u32 %0, 0; AGAIN%=: add.u32 %0, %0, 1; shr.u32 n, n, 1;"
         " setp.ne.u32 p, n, 0; @p bra AGAIN%=; }", "u32", "u32"),
        ("{ .reg .pred p; setp.lt.u32 p, %1, 99; bar.sync 1; bar.red.popc.u32 %0, 0, p; }", "u32", "u32"),
        (f"{{ .reg .pred p; setp.lt.u32 p, %1, 99; vote.sync.ballot.b32 %0, !p, {_WARP}; }}", "u32", "u32"),
        (f"{{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 3, 0, {_WARP}; @p add.f32 %0, %0, %1; }}", "f32", "f32"),
        (f"{{ .reg .pred p; match.all.sync.b64 %0|p, %2, {_WARP}; selp.u32 %1, 1, 2, p; }}", "u32 u32", "u64"),
        (f"redux.sync.min.s32 %0, %2, {_WARP}; match.any.sync.b32 %1, %2, {_WARP};", "u32 u32", "u32"),
    ):  # fmt: skip
        yield statement(text, results.split(), sources.split())
    for count in (32, 64, 128):
        meet = f'asm volatile("bar.sync %0, {count};" :: "r"(threadIdx.x / {count} + 1) : "memory");'
        turn = f"box[threadIdx.x] = in<int>(i); {meet} put(box[threadIdx.x ^ {count - 1}]); {meet}"
        yield Case(
            f"bar.sync of {count}", f"int* box = (int*)arena; __syncthreads(); for (int i = 0; i < 3; ++i) {{ {turn} }}"
        )
    give = 'box[threadIdx.x] = in<int>(0); asm volatile("bar.arrive 9, 256;" ::: "memory");'
    take = 'asm volatile("bar.sync 9, 256;" ::: "memory"); x = box[threadIdx.x + 128];'
    yield Case(
        "bar.arrive",
        f"int x = 0, *box = (int*)arena; __syncthreads(); if (threadIdx.x >= 128) {{ {give} }} else {{ {take} }} put(x);",
    )
    start = "unsigned a = in<unsigned>(0), b = in<unsigned>(1), all[] = {a, b}, *next = all; "
    for code in (
        'asm("mov.b32 %0, %3; mov.b32 %1, %2;" : "=r"(a), "=r"(b) : "r"(a), "r"(b));',
        'asm("xor.b32 %0, %1, %2; add.u32 %0, %0, %1;" : "=r"(a) : "r"(*next++), "n"(2 + 3)); b = next - all;',
        'asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); asm volatile("addc.u32 %0, %0, 0;" : "+r"(b));',
    ):
        yield Case(code, f"{start}{code} put(a, b);")
