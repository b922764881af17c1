// What nvcc gives every file without an #include. `portfix flags` has the compiler read it first.
#ifdef __HIP__
// nvcc accepts all this, at most with a warning.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wregister"
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wdynamic-exception-spec"
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
// HIP's status type is [[nodiscard]], and CUDA's is not.
#pragma clang diagnostic ignored "-Wunused-result"
#pragma clang diagnostic ignored "-Wunused-value"
#endif
