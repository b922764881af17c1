// Makes a function that takes and gives CUDA's enums out of one of HIP's. It has a real signature, so that its address
// can be taken and a null pointer can be passed. It is compiled only where it is used, since a ROCm may lack HIP's.
#pragma once

// A number that has no constant on the other side is moved to where none lies. Converting it back restores it.
#define PORTFIX_WITHOUT_A_TWIN(value) ((int)(value) ^ 0x40000000)

// A call that writes an enum to `target`. In its arguments, PORTFIX_WRITTEN stands for that pointer.
#ifdef __cplusplus
#define PORTFIX_WRITING(Status, Cuda, target, call) call
#define PORTFIX_WRITTEN(Cuda, target) ::portfix::Enum<decltype(portfix_to_hip_##Cuda(Cuda()))*>::to_hip(target)
#else
#define PORTFIX_WRITING(Status, Cuda, target, call)                                              \
  __extension__({                                                                                \
    Cuda* const portfix_target = (target);                                                       \
    __typeof__(portfix_to_hip_##Cuda((Cuda)0)) portfix_written = portfix_to_hip_##Cuda((Cuda)0); \
    const Status portfix_status = call;                                                          \
    if (portfix_target) *portfix_target = portfix_from_hip_##Cuda(portfix_written);              \
    portfix_status;                                                                              \
  })
#define PORTFIX_WRITTEN(Cuda, target) (portfix_target ? &portfix_written : NULL)
#endif

#ifdef __cplusplus
extern "C++" {
namespace portfix {

// Makes a call depend on `Late`, so that its function is looked up late.
template <class Late, class T>
T late(T value) {
  return value;
}

// For each of HIP's types, CUDA's. The runtime and the driver have an enum each for HIP's attributes of a device.
template <class Hip, bool is_of_driver = false>
struct Enum {
  typedef Hip Own;
  static Hip to_hip(Hip value) { return value; }
  static Hip from_hip(Hip value) { return value; }
};

// An enum that a call writes through a pointer. It is converted when the statement ends.
template <class Hip, bool is_of_driver>
struct Written {
  typedef Enum<Hip, is_of_driver> Numbers;
  typename Numbers::Own* target;
  Hip value;
  operator Hip*() { return target ? &value : nullptr; }
  ~Written() {
    if (target) *target = Numbers::from_hip(value);
  }
};

template <class Function, bool is_of_driver>
struct Converting;
template <class Result, class... Parameters, bool is_of_driver>
struct Converting<Result (*)(Parameters...), is_of_driver> {
  template <Result (*function)(Parameters...)>
  static typename Enum<Result>::Own call(typename Enum<Parameters, is_of_driver>::Own... given) {
    return Enum<Result>::from_hip(function(Enum<Parameters, is_of_driver>::to_hip(given)...));
  }
};

}  // namespace portfix

// Neither macro has a comma, since calls stand in the arguments of other macros.
template <class Function>
using portfix_converting = portfix::Converting<Function, false>;
template <class Function>
using portfix_converting_for_driver = portfix::Converting<Function, true>;
}
#define PORTFIX_CONVERTING(function) portfix_converting<decltype(&function)>::call<&function>
#define PORTFIX_CONVERTING_FOR_DRIVER(function) portfix_converting_for_driver<decltype(&function)>::call<&function>

// A plain function, as `using` needs one. The body of a template's friend is compiled only if it is used.
#define PORTFIX_PLAIN_CALL(Result, name, parameters, call) \
  extern "C++" {                                           \
  inline Result name parameters;                           \
  template <class Late>                                    \
  struct portfix_body_of_##name {                          \
    friend Result name parameters { return call; }         \
  };                                                       \
  static_assert(sizeof(portfix_body_of_##name<void>), ""); \
  }
#define PORTFIX_LATE(argument) ::portfix::late<Late>(argument)

// The comparisons are for the few fields of HIP's structs that hold such an enum.
#define PORTFIX_OWN_NUMBERS(Cuda, Hip, is_of_driver)                                   \
  extern "C++" {                                                                       \
  template <>                                                                          \
  struct portfix::Enum<Hip, is_of_driver> {                                            \
    typedef Cuda Own;                                                                  \
    static Hip to_hip(Cuda value) { return portfix_to_hip_##Cuda(value); }             \
    static Hip to_hip(Hip value) { return value; }                                     \
    static Cuda from_hip(Hip value) { return portfix_from_hip_##Cuda(value); }         \
  };                                                                                   \
  template <>                                                                          \
  struct portfix::Enum<Hip*, is_of_driver> {                                           \
    typedef Cuda* Own;                                                                 \
    static Written<Hip, is_of_driver> to_hip(Cuda* target) { return {target, Hip()}; } \
  };                                                                                   \
  inline bool operator==(Hip a, Cuda b) { return portfix_from_hip_##Cuda(a) == b; }    \
  inline bool operator==(Cuda a, Hip b) { return portfix_from_hip_##Cuda(b) == a; }    \
  inline bool operator!=(Hip a, Cuda b) { return portfix_from_hip_##Cuda(a) != b; }    \
  inline bool operator!=(Cuda a, Hip b) { return portfix_from_hip_##Cuda(b) != a; }    \
  }
#else
#define PORTFIX_OWN_NUMBERS(Cuda, Hip, is_of_driver)
#endif
