// LLVM's x86-64 device, through its offloading library. This is compiled as part of the user's program, as
// the runtime makes no OpenMP call.
#pragma once

#include <omp.h>

#include "quartet/device/task.h"

#ifdef __NVPTX__
#error "for a GPU, compile with -D_QUARTET_CUDA and link libquartet_cuda.a: see docs/offload.md"
#endif

extern "C" void* llvm_omp_target_alloc_host(std::size_t bytes, int device);

namespace quartet::device {

class OpenMpDriver final : public Driver {
 public:
  constexpr OpenMpDriver() : Driver(false) {}

  const char* open(int number, int turn, Hardware& hardware) override {
    if (hardware_.processors == 0 && number < omp_get_num_devices())
      hardware_ = {(number + turn) % omp_get_num_devices(), omp_get_num_procs()};
    hardware = hardware_;
    return hardware_.processors == 0 ? "there is no device of the kind that the program was built for"
                                     : nullptr;
  }
  void* allocate(std::size_t bytes) override { return omp_target_alloc(bytes, hardware_.number); }
  void* allocate_pinned(std::size_t bytes) override {
    return llvm_omp_target_alloc_host(bytes, hardware_.number);
  }
  void release(void* memory) override { omp_target_free(memory, hardware_.number); }
  const char* upload(void* to, const void* from, std::size_t bytes) override {
    return copy(to, from, bytes, hardware_.number, omp_get_initial_device());
  }
  const char* download(void* to, const void* from, std::size_t bytes) override {
    return copy(to, from, bytes, omp_get_initial_device(), hardware_.number);
  }
  const char* wait() override { return nullptr; }
  const char* refusal() override { return nullptr; }
  // More than it has threads, so that the bits do not depend on those.
  int resident_teams() const override { return 24; }

 private:
  static const char* copy(void* to, const void* from, std::size_t bytes, int to_device, int from_device) {
    return omp_target_memcpy(to, from, bytes, 0, 0, to_device, from_device) == 0 ? nullptr : "a copy failed";
  }

  Hardware hardware_ = {};
};

inline Driver& openmp_driver() {
  static OpenMpDriver driver;
  return driver;
}

}  // namespace quartet::device
