"""The PTX instructions that have an exact equivalent on AMD."""

from .translation import C_TYPES, Registers, Step, Translator, UntranslatableError, move

_CACHE_HINTS = frozenset({"global", "weak", "nc", "ca", "cs", "lu", "wb"})
_PAST_THE_CACHE = frozenset({"volatile", "cg", "cv", "wt"})
_ORDERS = {"relaxed": "__ATOMIC_RELAXED", "acquire": "__ATOMIC_ACQUIRE", "release": "__ATOMIC_RELEASE"}
_SCOPES = {"cta": "WORKGROUP", "gpu": "AGENT", "sys": "SYSTEM"}
_FENCES = {"cta": "__threadfence_block()", "gl": "__threadfence()", "sys": "__threadfence_system()"}


def _helper(operands: int, *, typed: int = 0) -> Translator:
    """An instruction whose only modifier is its type, which the first `typed` operands have too."""

    def translate(step: Step, registers: Registers) -> str:
        (kind,), (target, *sources) = step.modifiers, step.operands
        if len(sources) != operands:
            raise ValueError
        arguments = ", ".join(registers.read(text, kind if at < typed else "b32") for at, text in enumerate(sources))
        function = f"{step.name}<{C_TYPES[kind]}>" if typed else step.name
        return registers.write(target, f"portfix::ptx::{function}({arguments})", kind)

    return translate


def _bitwise(symbol: str) -> Translator:
    def translate(step: Step, registers: Registers) -> str:
        (kind,), (target, left, right) = step.modifiers, step.operands
        return registers.write(target, f"{registers.read(left, kind)} {symbol} {registers.read(right, kind)}", kind)

    return translate


def _funnel_shift(step: Step, registers: Registers) -> str:
    (direction, mode, kind), (target, *sources) = step.modifiers, step.operands
    low, high, amount = (registers.read(text, kind) for text in sources)
    clamp = {"clamp": "true", "wrap": "false"}[mode]
    return registers.write(target, f"portfix::ptx::shf_{direction}({low}, {high}, {amount}, /*clamp=*/{clamp})", kind)


def _multiply(step: Step, registers: Registers) -> str:
    (part, kind), (target, *sources) = step.modifiers, step.operands
    if part not in ("hi", "lo", "wide") or kind[0] not in "su":
        raise ValueError
    if part == "hi":
        left, right = (registers.read(text, kind) for text in sources)
        return registers.write(target, f"portfix::ptx::mul_hi<{C_TYPES[kind]}>({left}, {right})", kind)
    # In 64 unsigned bits nothing overflows, and the low bits come out the same.
    left, right = (registers.read(text, kind, exact=True) for text in sources)
    result = f"{kind[0]}{_bits(kind) * (2 if part == 'wide' else 1)}"
    return registers.write(target, f"static_cast<{C_TYPES[result]}>(1ull * {left} * {right})", result)


def _move_or_pack(step: Step, registers: Registers) -> str:
    targets, sources = map(_elements, step.operands)
    if len(targets) == len(sources) == 1:
        return move(step, registers)
    (kind,) = step.modifiers
    width = _bits(kind) // max(len(targets), len(sources))
    part = f"b{width}"
    if len(targets) == 1:
        pieces = [registers.read(text, part, exact=True) for text in sources]
        shifted = [f"static_cast<{C_TYPES[kind]}>({piece}) << {at * width}" for at, piece in enumerate(pieces) if at]
        return registers.write(targets[0], " | ".join([pieces[0], *shifted]), kind)
    (source,), whole = sources, registers.temporary()
    lines = [f"const {C_TYPES[kind]} {whole} = {registers.read(source, kind)}"]
    for at, target in enumerate(targets):
        piece = f"static_cast<{C_TYPES[part]}>({whole}{f' >> {at * width}' if at else ''})"
        lines += [] if target == "_" else [registers.write(target, piece, part)]
    return "; ".join(lines)


def _load(step: Step, registers: Registers) -> str:
    listed, address = step.operands
    targets = _elements(listed)
    function, kind = _access("load", step, targets, registers)
    call = f"{function}({registers.address(address)})"
    if len(targets) == 1:
        return registers.write(targets[0], call, kind)
    whole = registers.temporary()
    parts = (registers.write(target, f"{whole}[{at}]", kind) for at, target in enumerate(targets) if target != "_")
    return "; ".join([f"const auto {whole} = {call}", *parts])


def _store(step: Step, registers: Registers) -> str:
    address, listed = step.operands
    sources = _elements(listed)
    function, kind = _access("store", step, sources, registers)
    values = ", ".join(registers.read(text, kind, exact=len(sources) > 1) for text in sources)
    value = values if len(sources) == 1 else f"portfix::ptx::Vector<{C_TYPES[kind]}, {len(sources)}>{{{values}}}"
    return f"{function}({value}, {registers.address(address)})"


def _access(verb: str, step: Step, elements: list[str], registers: Registers) -> tuple[str, str]:
    """The helper for a load or a store, and the type of its elements."""
    kind = next((word for word in step.modifiers if word in C_TYPES), "")
    words = {word for word in step.modifiers if not word.startswith(("L1::", "L2::"))} - {kind, f"v{len(elements)}"}
    own = {registers.kind(text) for text in elements if text != "_"}
    kind = next((item for item in ("f32", "f64") if own == {item} and _bits(item) == _bits(kind)), kind)
    orders, scopes = words & _ORDERS.keys(), words & _SCOPES.keys()
    if words - _CACHE_HINTS - _PAST_THE_CACHE - orders - scopes or (orders and len(elements) > 1):
        raise ValueError
    if orders:
        scope = f"__HIP_MEMORY_SCOPE_{_SCOPES[min(scopes)]}"
        return f"portfix::ptx::{verb}_atomic<{C_TYPES[kind]}, {_ORDERS[min(orders)]}, {scope}>", kind
    # An `asm volatile` happens each time it is reached, which a loop that polls relies on.
    is_volatile = words & _PAST_THE_CACHE or (registers.is_volatile and "nc" not in words)
    count = f", {len(elements)}" if len(elements) > 1 else ""
    return f"portfix::ptx::{verb}{'_volatile' if is_volatile else ''}<{C_TYPES[kind]}{count}>", kind


def _barrier(step: Step, registers: Registers) -> str:
    if (step.modifiers, step.operands) != (("sync",), ("0",)):
        raise UntranslatableError("a named barrier")
    return "__syncthreads()"


def _elements(operand: str) -> list[str]:
    return [part.strip() for part in operand.strip("{} ").split(",")]


def _bits(kind: str) -> int:
    return int(kind[1:])


IDIOMS: dict[str, Translator] = {
    "lop3": _helper(4),
    "prmt": _helper(3),
    "bfe": _helper(3, typed=1),
    "bfi": _helper(4, typed=2),
    "bfind": _helper(1, typed=1),
    "shf": _funnel_shift,
    "mul": _multiply,
    "mov": _move_or_pack,
    "ld": _load,
    "st": _store,
    "and": _bitwise("&"),
    "or": _bitwise("|"),
    "xor": _bitwise("^"),
    "bar": _barrier,
    "membar": lambda step, _: _FENCES[".".join(step.modifiers)],
    "trap": lambda *_: "__builtin_trap()",
    "brkpt": lambda *_: "__builtin_debugtrap()",
}
