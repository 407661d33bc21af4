#include "runtime/threads/stack.h"

#include <pthread.h>
#include <ucontext.h>

#include <bit>
#include <memory>
#include <utility>

#include "runtime/support/fatal.h"
#include "runtime/support/pages.h"

namespace quartet::detail {
namespace {

// An overflow must fault, even if a large frame skips some pages.
constexpr std::size_t kGuardBytes = std::size_t{1} << 20;

// Only the pages that are touched take memory.
class SpareStack {
 public:
  // It is smaller where address space is short, and may be empty.
  explicit SpareStack(std::size_t bytes) : wanted_(bytes) {
    for (; bytes >= kOrdinaryStackBytes && mapping_.empty(); bytes /= 2) {
      void* const memory = mmap(nullptr, kGuardBytes + bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
      if (memory == MAP_FAILED) continue;
      mprotect(memory, kGuardBytes, PROT_NONE);
      mapping_ = {address_of(memory), address_of(memory) + kGuardBytes + bytes};
    }
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    if (!mapping_.empty()) munmap(pointer_to<void>(mapping_.begin), mapping_.bytes());
  }

  std::size_t wanted() const { return wanted_; }
  Extent usable() const {
    return mapping_.empty() ? Extent() : Extent(mapping_.begin + kGuardBytes, mapping_.end);
  }

 private:
  std::size_t wanted_;
  Extent mapping_;
};

struct Stacks {
  Extent present = own_stack();
  std::unique_ptr<SpareStack> idle;
  const std::function<void()>* next_work = nullptr;  // makecontext() passes no pointers
};

// Of the calling thread. In a thread_local, fork.cpp could take them for the program's own state.
Stacks& stacks() {
  static const pthread_key_t kKey = [] {
    pthread_key_t key = 0;
    if (pthread_key_create(&key, [](void* own) { delete static_cast<Stacks*>(own); }) != 0)
      fatal("the process has no thread-specific key left");
    return key;
  }();
  auto* own = static_cast<Stacks*>(pthread_getspecific(kKey));
  if (own == nullptr) pthread_setspecific(kKey, own = new Stacks);
  return *own;
}

}  // namespace

std::size_t stack_left() {
  const Address here = address_of(__builtin_frame_address(0));
  const Extent stack = stacks().present;
  return here > stack.begin && here <= stack.end ? here - stack.begin : 0;
}

void run_on_spare_stack(std::size_t bytes, const std::function<void()>& work) {
  // With room for the frames on the way there, so that a task's body seldom needs a second one.
  bytes = std::bit_ceil(bytes + kOrdinaryStackBytes);
  std::unique_ptr<SpareStack> spare = std::move(stacks().idle);
  if (!spare || spare->wanted() < bytes) {
    spare.reset();
    spare = std::make_unique<SpareStack>(bytes);
  }
  const Extent stack = spare->usable();
  ucontext_t here, there;
  if (stack.bytes() > stack_left() && getcontext(&there) == 0) {
    there.uc_stack = {.ss_sp = pointer_to<void>(stack.begin), .ss_flags = 0, .ss_size = stack.bytes()};
    there.uc_link = &here;
    stacks().next_work = &work;
    makecontext(&there, +[] { (*stacks().next_work)(); }, 0);
    const Extent outer = std::exchange(stacks().present, stack);
    swapcontext(&here, &there);
    stacks().present = outer;
  } else {
    work();
  }
  stacks().idle = std::move(spare);
}

}  // namespace quartet::detail
