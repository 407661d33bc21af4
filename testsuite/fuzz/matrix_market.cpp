#include "testsuite/fuzz/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace quartet;
  fuzz::check_reader({data, size}, [](matrix::TextFile& file) { return read_matrix_market(file, Team()); });
  return 0;
}
