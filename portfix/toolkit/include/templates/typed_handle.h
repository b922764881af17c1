#undef ${name}
typedef ${pointer} ${name};
#pragma push_macro("${name}")
#define ${name} portfix_untyped_${name} _Pragma("pop_macro(\"${name}\")")
