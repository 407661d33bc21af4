#include "testsuite/fuzz/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  quartet::fuzz::check_reader({data, size}, [](quartet::matrix::TextFile& file) {
    return quartet::matrix::read_harwell_boeing(file);
  });
  return 0;
}
