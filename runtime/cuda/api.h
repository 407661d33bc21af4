// The few calls of NVIDIA's driver that Quartet makes. They are found at run time, so that building Quartet
// needs no CUDA, and a program built for a GPU starts on a machine without one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quartet::cuda {

using Status = int;
inline constexpr Status kSuccess = 0;

using Context = struct OpaqueContext*;
using Function = struct OpaqueFunction*;
using Module = struct OpaqueModule*;
using Stream = struct OpaqueStream*;
using Pointer = std::uint64_t;

enum class Attribute : int { multiprocessors = 16, capability_major = 75, capability_minor = 76 };
inline constexpr unsigned kNonBlockingStream = 1, kMappedToDevice = 2;
// The keys of a launch's `extra` list.
inline constexpr std::uintptr_t kParameterBuffer = 1, kParameterBytes = 2;

// Each member is the driver's function of that name, with "cu" before it.
struct Api {
  Status (*Init)(unsigned flags);
  Status (*GetErrorString)(Status status, const char** text);
  Status (*DeviceGetCount)(int* count);
  Status (*DeviceGet)(int* device, int number);
  Status (*DeviceGetAttribute)(int* value, Attribute attribute, int device);
  Status (*DevicePrimaryCtxRetain)(Context* context, int device);
  Status (*CtxPushCurrent_v2)(Context context);
  Status (*CtxPopCurrent_v2)(Context* context);
  Status (*StreamCreate)(Stream* stream, unsigned flags);
  Status (*StreamSynchronize)(Stream stream);
  Status (*MemAlloc_v2)(Pointer* memory, std::size_t bytes);
  Status (*MemFree_v2)(Pointer memory);
  Status (*MemHostAlloc)(void** memory, std::size_t bytes, unsigned flags);
  Status (*MemcpyHtoDAsync_v2)(Pointer to, const void* from, std::size_t bytes, Stream stream);
  Status (*MemcpyDtoHAsync_v2)(void* to, Pointer from, std::size_t bytes, Stream stream);
  Status (*ModuleLoadData)(Module* module, const void* image);
  Status (*ModuleUnload)(Module module);
  Status (*ModuleGetFunction)(Function* function, Module module, const char* name);
  Status (*OccupancyMaxActiveBlocksPerMultiprocessor)(int* blocks, Function function, int threads,
                                                      std::size_t shared_bytes);
  Status (*LaunchKernel)(Function function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                         unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                         Stream stream, void** parameters, void** extra);

  // Null for success.
  const char* error(Status status) const;
};

// Null if the driver is not installed.
const Api* load_api();

}  // namespace quartet::cuda
