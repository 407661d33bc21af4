// What every reader promises of any bytes: an Error with a printable cause, or a well-formed matrix.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/recognise.h"
#include "testsuite/fuzz/require.h"

namespace quartet::fuzz {
namespace {

// A header may rightly ask for 100 million empty rows, which would take all of the fuzzer's time.
constexpr std::int64_t kMostRowsAssembled = 10'000;

std::string file_holding(std::span<const std::uint8_t> bytes) {
  static const int descriptor = memfd_create("matrix", 0);
  require(
      ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the input is written");
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void check_matrix(const matrix::Arrays& matrix, const matrix::Header& header) {
  require(matrix.rows == header.rows && matrix.columns == header.columns, "the shape is the header's");
  const int copies = header.symmetry == matrix::Symmetry::general ? 1 : 2;
  require(matrix.entries() >= header.entries && matrix.entries() <= copies * header.entries,
          "each entry is kept, and mirrored at most once");
  require(std::ssize(matrix.row) == header.rows + 1 && matrix.row.front() == 0 &&
              matrix.row.back() == matrix.entries() && std::ranges::is_sorted(matrix.row),
          "the rows cover the entries");
  require(matrix.val.size() == matrix.col.size() &&
              matrix.imag.size() == (header.field == matrix::Field::complex ? matrix.col.size() : 0),
          "each entry has a value");
  for (int i = 0; i < matrix.rows; ++i) {
    const auto columns = std::span(matrix.col).subspan(matrix.row[i], matrix.row[i + 1] - matrix.row[i]);
    require(std::ranges::is_sorted(columns), "a row is in order of column");
    require(columns.empty() || (columns.front() >= 0 && columns.back() < matrix.columns),
            "columns are in range");
  }
}

void check_reader(std::span<const std::uint8_t> bytes) {
  try {
    matrix::InputFile file(file_holding(bytes));
    matrix::find_matrix(file);
    const matrix::Listing listing = matrix::read_listing(file, Team());
    if (listing.header.rows > kMostRowsAssembled) return;
    matrix::Arrays made;
    matrix::to_matrix(listing, Team(), detail::refer_to(made));
    check_matrix(made, listing.header);
  } catch (const matrix::Error& error) {
    const std::string_view cause = error.what();
    require(!cause.empty() && std::ranges::all_of(cause, [](char c) { return c >= ' ' && c <= '~'; }),
            "the cause is one printable line");
  }
}

}  // namespace
}  // namespace quartet::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  quartet::fuzz::check_reader({data, size});
  return 0;
}
