#include "runtime/ranks/faults.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "runtime/ranks/storage.h"

namespace quartet::detail::ranks {
namespace {

// It lies on the stack of the thread that waits.
struct Request {
  const void* address;
  Request* next = nullptr;
  bool is_vector = false;
  sem_t done = {};
};

std::atomic<Request*> requests = nullptr;
sem_t has_requests;
std::atomic<pid_t> served_process = 0;
struct sigaction earlier_handler = {};

bool unseal_at(const void* address) {
  const std::shared_ptr<Storage> storage = Storage::at(address_of(address));
  if (storage) storage->unseal();
  return storage != nullptr;
}

void wait_for(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {
  }
}

[[noreturn]] void serve() {
  for (;;) {
    wait_for(has_requests);
    for (Request* request = requests.exchange(nullptr); request != nullptr;) {
      request->is_vector = unseal_at(request->address);
      sem_post(&std::exchange(request, request->next)->done);
    }
  }
}

void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const bool is_sent = fault->si_code <= 0;
  if (!is_sent && await_vector_at(fault->si_addr)) return;
  // An instruction that has faulted does so again.
  sigaction(signal, &earlier_handler, nullptr);
  if (is_sent) std::raise(signal);
}

}  // namespace

void catch_faults() {
  if (served_process != 0) return;
  sem_init(&has_requests, 0, 0);
  // The thread inherits the mask, and so takes none of the program's signals.
  sigset_t all, own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  std::thread(serve).detach();
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  served_process = getpid();

  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_handler);
}

bool await_vector_at(const void* address) {
  if (served_process == 0) return false;
  const int error = errno;
  Request request = {address};
  if (served_process == getpid()) {
    sem_init(&request.done, 0, 0);
    while (!requests.compare_exchange_weak(request.next, &request)) {
    }
    sem_post(&has_requests);
    wait_for(request.done);
  } else {
    // A forked child has no other thread, and sends nothing.
    request.is_vector = unseal_at(address);
  }
  errno = error;
  return request.is_vector;
}

}  // namespace quartet::detail::ranks
