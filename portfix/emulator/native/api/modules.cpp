// The code that a program registers as it starts, and the code that it loads itself.
#include <fstream>
#include <set>
#include <sstream>

#include "../code/bundle.h"
#include "api.h"

namespace emulator {
namespace {

// Null if the bundle has no code for the GPU.
Module* load_from(const Bundle& bundle) {
  for (const Bundle::Entry& entry : bundle.entries)
    if (entry.target.empty() || gpu().runs(entry.target)) {
      auto* module = new Module(entry.code);
      offer_targets({module->target});
      return gpu().runs(module->target) ? module : nullptr;
    }
  return nullptr;
}

// It is loaded when it is first used, since a library may bring far more code than a program needs.
class Registered {
 public:
  explicit Registered(const void* image) : bundle_(Bytes::unbounded(image)) { offer_targets(bundle_.targets()); }

  Module& module() try {
    if (module_) return *module_;
    if (!(module_ = load_from(bundle_))) {
      std::string listed;
      for (const std::string& target : bundle_.targets()) listed += " " + target;
      stop("the program has no code for " + gpu().name + "; it was built for" + listed);
    }
    for (const auto& [name, variable] : managed_)
      if (module_->symbols.count(name))
        memcpy(reinterpret_cast<void*>(module_->symbols[name].start), &variable.memory, sizeof variable.memory);
    return *module_;
  } catch (BadImage) {
    stop("a code object in the program is damaged");
  }

  u8* add_managed(const char* name, const u8* first_value, u64 size) {
    u8* memory = static_cast<u8*>(memcpy(allocate(size, Kind::managed), first_value, size));
    managed_[name] = {memory, {first_value, first_value + size}};
    return memory;
  }

  // The code is loaded anew when it is next used, and its variables with it.
  void restore_variables() {
    module_ = nullptr;
    for (const auto& [name, variable] : managed_)
      std::copy(variable.first_value.begin(), variable.first_value.end(), variable.memory);
  }

 private:
  struct Managed {
    u8* memory;
    std::vector<u8> first_value;
  };

  std::map<std::string, Managed> managed_;
  Bundle bundle_;
  Module* module_ = nullptr;
};

struct Tables {
  std::vector<Registered*> registered;
  std::map<const void*, std::pair<Registered*, std::string>> by_host_address;
  std::set<const void*> handed_out;  // kernels
};

Tables& tables() {
  static Tables* only = new Tables;
  return *only;
}

void remember(Registered* code, const void* host_address, const char* name) {
  std::lock_guard guard(device_lock());
  tables().by_host_address[host_address] = {code, name};
}

Error hand_out(const Kernel** result, const Kernel* kernel) {
  std::lock_guard guard(device_lock());
  tables().handed_out.insert(kernel);
  return give(result, kernel);
}

Error load_module(Module** result, Bytes image) try {
  if (!result || !image.start) return fail(InvalidValue);
  const Bundle bundle(image);
  offer_targets(bundle.targets());
  return (*result = load_from(bundle)) ? success : fail(NoBinaryForGpu);
} catch (BadImage) {
  return fail(InvalidImage);
}

}  // namespace

const Kernel* kernel_for(const void* function) {
  std::lock_guard guard(device_lock());
  if (tables().handed_out.count(function)) return static_cast<const Kernel*>(function);
  if (!tables().by_host_address.count(function)) return nullptr;
  const auto& [code, name] = tables().by_host_address[function];
  if (!code->module().kernels.count(name)) stop("the program's code for " + gpu().name + " lacks the kernel " + name);
  return &code->module().kernels[name];
}

std::optional<Allocation> variable_for(const void* symbol) {
  std::lock_guard guard(device_lock());
  if (const auto memory = allocation_at(symbol); memory && memory->kind == Kind::managed) return memory;
  if (!tables().by_host_address.count(symbol)) return {};
  const auto& [code, name] = tables().by_host_address[symbol];
  return code->module().symbols.count(name) ? std::optional(code->module().symbols[name]) : std::nullopt;
}

void restore_variables() {
  std::lock_guard guard(device_lock());
  for (Registered* code : tables().registered) code->restore_variables();
}

API Registered* __hipRegisterFatBinary(const void* const* wrapper) try {
  std::lock_guard guard(device_lock());
  return tables().registered.emplace_back(new Registered(wrapper[1]));
} catch (BadImage) {
  stop("the program's bundle of code objects is damaged, or is not for AMD");
}
API void __hipUnregisterFatBinary(Registered*) {}
API void __hipRegisterFunction(Registered* code, const void* stub, char*, const char* name) {
  remember(code, stub, name);
}
API void __hipRegisterVar(Registered* code, const void* shadow, char*, const char* name) {
  remember(code, shadow, name);
}
API void __hipRegisterTexture(Registered* code, const void* shadow, char*, const char* name) {
  remember(code, shadow, name);
}
API void __hipRegisterSurface() {}
API void __hipRegisterManagedVar(Registered* code, u8** pointer, const u8* initial, const char* name, u64 size) {
  *pointer = code->add_managed(name, initial, size);
}

API Error hipModuleLoadData(Module** result, const void* image) { return load_module(result, Bytes::unbounded(image)); }
API Error hipModuleLoadDataEx(Module** result, const void* image) { return hipModuleLoadData(result, image); }
API Error hipModuleLoad(Module** result, const char* path) {
  std::ifstream file(path ? path : "", std::ios::binary);
  std::ostringstream content;
  content << file.rdbuf();
  return file ? load_module(result, Bytes::of(content.str())) : fail(FileNotFound);
}
API Error hipModuleUnload(Module* module) { return module ? success : fail(InvalidHandle); }
API Error hipModuleGetFunction(const Kernel** result, Module* module, const char* name) {
  return module && name && module->kernels.count(name) ? hand_out(result, &module->kernels[name]) : fail(NotFound);
}
API Error hipGetFuncBySymbol(const Kernel** result, const void* stub) {
  return kernel_for(stub) ? hand_out(result, kernel_for(stub)) : fail(InvalidDeviceFunction);
}
API Error hipModuleGetGlobal(u64* address, u64* size, Module* module, const char* name) {
  if (!module || !name || !module->symbols.count(name)) return fail(NotFound);
  if (address) *address = module->symbols[name].start;
  if (size) *size = module->symbols[name].size;
  return success;
}

}  // namespace emulator
