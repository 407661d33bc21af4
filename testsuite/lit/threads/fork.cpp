// Foralls, and the program's own regions, work on both sides of a fork().
// RUN: %same-output --clang --formats auto --threads 1,3 --program %t %s
//
// The first child's loop keeps its threads.
// RUN: env OMP_NUM_THREADS=3 %t count | FileCheck %s
// CHECK: 3 threads
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <thread>
#include <vector>

std::vector<double> x(100000);

int own_number = 0;
#pragma omp threadprivate(own_number)

void bump(const char* where) {
#pragma sparse forall  // DENSE
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += 1;
  std::printf("%s: %g %g\n", where, x.front(), x.back());
}

void own_region() {
  int total = 0;
#pragma omp parallel num_threads(3) reduction(+ : total)
  total += 1 + own_number;
  std::printf("region: %d\n", total);
}

template <class Work>
void in_child(const Work& work) {
  std::fflush(stdout);
  if (fork() == 0) {
    alarm(60);  // a hang is a failure
    work();
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  wait(&status);
  std::printf("status %d\n", status);
}

int main(int argc, char** /*argv*/) {
  bump("parent");
  in_child([&] {
    bump("child");
    const std::filesystem::directory_iterator threads("/proc/self/task");
    if (argc > 1) std::printf("%td threads\n", std::distance(begin(threads), end(threads)));
    in_child([] {
      own_region();
      bump("grandchild");
    });
    own_region();
  });
  bump("parent again");

  std::thread([] {
    bump("thread");
    in_child([] { bump("thread's child"); });
  }).join();

  own_region();
  in_child([] { bump("after a region"); });

#pragma omp parallel num_threads(3)
  own_number = 10;
  in_child([] {
    bump("after threadprivate");
    in_child([] { bump("its child"); });
  });
  own_region();
  bump("parent at last");
}
