# Five searches of the kind that portfix makes, for `speed.py`.
id: clamp
language: cpp
rule: { kind: call_expression, has: { field: function, regex: "^std::clamp" } }
---
id: shared-alignas
language: cpp
rule: { kind: alignas_qualifier, inside: { kind: declaration, regex: __shared__, stopBy: end } }
---
id: scalar-asm-operand
language: cpp
rule: { kind: gnu_asm_input_operand, has: { field: constraint, regex: '^"s"$' } }
---
id: shuffle
language: cpp
rule: { kind: call_expression, has: { field: function, regex: "^__shfl" } }
---
id: warp-size
language: cpp
rule: { kind: identifier, regex: "^warpSize$" }
