// The input reaches every rank, and each line of output is shown once.
// RUN: %qcxx --mpi -O1 %s -o %t
// MPICH's launcher gives up on a long input, whatever the program.
// RUN: seq 200000 > %t.input
// RUN: %if mpich %{ %mpirun 3 sh -c 'exec "$@" < %t.input' - %} %else %{ cat %t.input | %mpirun 3 %} \
// RUN:   %t %t.txt 2> %t.errors \
// RUN:   | FileCheck %s --check-prefixes=SHOWN,CHECK --implicit-check-not=sum
// RUN: grep -c reading %t.errors | grep -x 1
// RUN: FileCheck %s < %t.txt
// SHOWN: 99999
// CHECK: sum 20000100000
//
// A program that reads nothing ends, though its input does not.
// RUN: mkfifo %t.$$ && exec 3<> %t.$$ && rm %t.$$ && %mpirun 2 %t <&3 | grep -x 'sum 0'
#include <quartet/ranks.h>
#include <quartet/vector.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  std::cerr << "reading\n";
  // The root waits here for ranks that have gone on to read.
  quartet::Vector<int> spread(100000);
#pragma sparse forall
  for (int i = 0; i < 100000; ++i) spread[i] = i;
  if (quartet::is_root()) std::cout << spread.back() << '\n';

  std::vector<long> numbers;
  for (long number = 0; argc > 1 && std::cin >> number;) numbers.push_back(number);
  long sum = 0;
#pragma sparse forall
  for (const long number : numbers) sum += number;
  std::cout << "sum " << sum << '\n';

  // What is hidden is not all kept, even once the input has ended.
  if (!quartet::is_root()) {
    std::cerr << std::string(1 << 23, '.');
    for (struct stat kept = {}; fstat(STDERR_FILENO, &kept) != 0 || kept.st_blocks * 512 > 1 << 22;)
      usleep(1000);
  }
  if (argc > 1 && quartet::is_root()) std::ofstream(argv[1]) << "sum " << sum << '\n';
}
