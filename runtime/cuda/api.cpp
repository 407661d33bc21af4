#include "runtime/cuda/api.h"

#include <dlfcn.h>

namespace quartet::cuda {

const char* Api::error(Status status) const {
  if (status == kSuccess) return nullptr;
  const char* text = nullptr;
  GetErrorString(status, &text);
  return text != nullptr ? text : "an unknown CUDA error";
}

const Api* load_api() {
  static Api api;
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  const auto find = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(dlsym(library, name));
    return call != nullptr;
  };
#define QUARTET_FIND(name) find(api.name, "cu" #name)
  const bool is_whole =
      library != nullptr && QUARTET_FIND(Init) && QUARTET_FIND(GetErrorString) &&
      QUARTET_FIND(DeviceGetCount) && QUARTET_FIND(DeviceGet) && QUARTET_FIND(DeviceGetAttribute) &&
      QUARTET_FIND(DevicePrimaryCtxRetain) && QUARTET_FIND(CtxPushCurrent_v2) &&
      QUARTET_FIND(CtxPopCurrent_v2) && QUARTET_FIND(StreamCreate) && QUARTET_FIND(StreamSynchronize) &&
      QUARTET_FIND(MemAlloc_v2) && QUARTET_FIND(MemFree_v2) && QUARTET_FIND(MemHostAlloc) &&
      QUARTET_FIND(MemcpyHtoDAsync_v2) && QUARTET_FIND(MemcpyDtoHAsync_v2) && QUARTET_FIND(ModuleLoadData) &&
      QUARTET_FIND(ModuleUnload) && QUARTET_FIND(ModuleGetFunction) && QUARTET_FIND(LaunchKernel) &&
      QUARTET_FIND(OccupancyMaxActiveBlocksPerMultiprocessor);
#undef QUARTET_FIND
  return is_whole ? &api : nullptr;
}

}  // namespace quartet::cuda
