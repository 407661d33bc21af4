// What the code that clang++ generates calls to announce and launch kernels. Each executable and shared
// library has a hidden copy of these, so none depends on LLVM's library unless it has target regions of its
// own, which are passed on.
#include <dlfcn.h>

#include <cstdlib>

#include "runtime/cuda/gpu.h"

namespace {

using quartet::cuda::Arguments;
using quartet::cuda::Binary;

const Binary* own_binary = nullptr;

template <class Function>
Function* llvm_function(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

// LLVM's library, which has then been told of the binary. Null if it is not there.
void* llvm_library(int flags) {
  if (dlopen("libomptarget.so", RTLD_NOW | flags) == nullptr) return nullptr;
  static void* const library = [] {
    void* const opened = dlopen("libomptarget.so", RTLD_NOW);
    llvm_function<void(const Binary*)>(opened, "__tgt_register_lib")(own_binary);
    // Only now, so that this comes before the library's own destructors.
    std::atexit([] { llvm_function<void(const Binary*)>(library, "__tgt_unregister_lib")(own_binary); });
    return opened;
  }();
  return library;
}

}  // namespace

extern "C" {

void __tgt_register_lib(const Binary* binary) {
  own_binary = binary;
  quartet::cuda::add_binary(*binary);
  llvm_library(RTLD_NOLOAD);
}

void __tgt_unregister_lib(const Binary* binary) { quartet::cuda::remove_binary(*binary); }

// Unless this returns 0, the caller runs the region on the host.
int __tgt_target_kernel(void* place, std::int64_t device, int teams, int team_threads, const void* key,
                        const Arguments* arguments) {
  if (device == quartet::cuda::kOwnDevice) {
    quartet::cuda::launch(key, teams, team_threads, *arguments);
    return 0;
  }
  void* const library = llvm_library(0);
  if (library == nullptr) return 1;
  return llvm_function<decltype(__tgt_target_kernel)>(library, "__tgt_target_kernel")(
      place, device, teams, team_threads, key, arguments);
}
}
