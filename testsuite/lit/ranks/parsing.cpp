// Ranks divide the parsing of a file, and find the matrix or the fault that one process does.
// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t && %python %S/Inputs/listings.py
// RUN: %qcxx %s -o threads && ./threads *.mtx* > wanted
// RUN: %qcxx --mpi %s -o ranks && %mpirun 3 ./ranks *.mtx* | diff wanted -
//
// Of a plain file, a rank reads little more than its own blocks.
// RUN: env MOST_PERCENT=60 %mpirun 3 ./ranks plain.mtx
//
// A file that one rank lacks is a fault on all.
// RUN: %mpirun 2 ./ranks plain.mtx : -n 1 env -C elsewhere ../ranks plain.mtx | grep 'plain.mtx: cannot read the file'
#include <quartet/matrix.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "../loops/fixture.h"

static std::uintmax_t bytes_read() {
  std::string name;
  std::uintmax_t bytes = 0;
  std::ifstream("/proc/self/io") >> name >> bytes;
  return bytes;
}

int main(int argc, char** argv) {
  for (int k = 1; k < argc; ++k) {
    try {
      const std::uintmax_t before = bytes_read();
      const quartet::Matrix a = quartet::load_matrix(argv[k]);
      const char* const most = std::getenv("MOST_PERCENT");
      if (most && 100 * (bytes_read() - before) > std::atoi(most) * std::filesystem::file_size(argv[k]))
        return 1;
      for (const Vec& array : {Vec(a.row.begin(), a.row.end()), Vec(a.col.begin(), a.col.end()),
                               Vec(a.val.begin(), a.val.end()), Vec(a.imag.begin(), a.imag.end())})
        digest(argv[k], array);
    } catch (const quartet::MatrixError& error) {
      std::puts(error.what());
    }
  }
}
