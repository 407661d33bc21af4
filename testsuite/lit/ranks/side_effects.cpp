// A file write that every rank would reach is an error under --mpi, and only there.
// RUN: not %qcxx --mpi -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %qcxx -fsyntax-only %s
#include <quartet/ranks.h>

#include <cstdio>
#include <fstream>

static void save(const char* path) { std::ofstream file(path); }

static void save_on_root(const char* path) {
  if (!quartet::is_root()) return;
  save(path);
}

static void append(const char* path) {
  // CHECK: side_effects.cpp:[[#@LINE+2]]:{{.*}}error: under --mpi every rank would write this file
  // CHECK: note: guard it with 'if (quartet::is_root())'
  std::fclose(std::fopen(path, "a"));
}

int main(int argc, char** argv) {
  const bool is_root = quartet::is_root();
  const auto save_first = [&] { save(argv[1]); };
  std::ifstream input(argv[1]);
  std::fclose(std::fopen(argv[1], "rb"));
  if (is_root && argc > 1) save_first();
  if (!is_root || argc < 2)
    std::puts("not saved");
  else
    save(argv[1]);
  save_on_root(argv[1]);
  append(argv[1]);
  // CHECK: side_effects.cpp:[[#@LINE+1]]:{{.*}}error: under --mpi every rank would write this file
  if (is_root || argc > 2) std::fstream(argv[1], std::ios::out);

  int sum = 0;
  if (is_root) {
#pragma sparse forall
    // CHECK: side_effects.cpp:[[#@LINE+1]]:{{.*}}error: under --mpi all ranks run a forall together
    for (int i = 0; i < argc; ++i) sum += i;
  }
  return sum;
}
