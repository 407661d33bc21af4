// What scipy.sparse.save_npz writes: a zip archive with a NumPy array for the format's name, for the shape,
// and for each array of that format.
#include <algorithm>
#include <map>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/binary_array.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using Kind = BinaryArray::Kind;

constexpr std::string_view kSuffix = ".npy", kMagic = "\x93NUMPY";
constexpr std::string_view kArrayNames[] = {"format", "shape", "data",   "indices", "indptr",
                                            "row",    "col",   "coords", "offsets"};
constexpr const char* kRemedy = ": save the matrix by scipy.sparse.save_npz";

struct NumpyArray : BinaryArray {
  std::vector<std::int64_t> shape = {};
  bool is_column_major = false;

  // Where the element with these subscripts is stored.
  std::int64_t at(std::initializer_list<std::int64_t> subscripts) const {
    std::int64_t place = 0;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const std::size_t axis = is_column_major ? shape.size() - 1 - k : k;
      place = place * shape[axis] + subscripts.begin()[axis];
    }
    return place;
  }
};

// The header is a Python dictionary: {'descr': '<f8', 'fortran_order': False, 'shape': (3,), }
std::string_view value_in(std::string_view header, const std::string& key, char end) {
  const std::size_t found = header.find("'" + key + "':");
  if (found == std::string_view::npos) throw Error("its header has no '" + key + "'");
  header.remove_prefix(found + key.size() + 3);
  return trim(header.substr(0, header.find(end)), " '(");
}

NumpyArray read_array(InputFile& file, const std::string& name) try {
  const std::string start = file.read_whole(kMagic.size() + 2);
  if (!start.starts_with(kMagic) || start.size() < kMagic.size() + 2) throw Error("it is no NumPy array");
  const int width = start[kMagic.size()] == 1 ? 2 : 4;  // by the version
  const BinaryArray length{name, Kind::natural, width, std::endian::little, file.read_whole(width)};
  const std::string header = file.read_whole(length.size() == 1 ? length.whole(0) : 0);

  const std::string_view type = value_in(header, "descr", ',');
  if (type.size() < 3 || type.size() > 4 || !is_digits(type.substr(2)))
    throw Error("its type " + quote(type) + " is not read" + kRemedy);
  NumpyArray array{{name, Kind{type[1]}, static_cast<int>(parse_whole(type.substr(2), "width")),
                    type[0] == '>' ? std::endian::big : std::endian::little}};
  array.bytes = file.read_whole(std::string::npos);
  if (name == "format") return array;
  if (!array.is_supported())
    throw Error("its type " + quote(type) + " is not read: convert it by astype(float)");
  array.is_column_major = value_in(header, "fortran_order", ',') == "True";
  double bytes = array.width;
  for (const std::string_view side : split(value_in(header, "shape", ')'), ", L"))
    bytes *= static_cast<double>(array.shape.emplace_back(parse_count(side, "elements")));
  if (bytes != static_cast<double>(array.bytes.size())) throw Error("its length does not fit its shape");
  return array;
} catch (const Error& error) {
  throw Error("array '" + name + "': " + error.what());
}

class Unpacker {
 public:
  explicit Unpacker(const Reading& reading) : listing_{{}, reading.window} {
    InputFile& file = reading.bytes;
    do {
      const std::string name = file.member().substr(0, file.member().size() - kSuffix.size());
      if (is_scipy_array(file.member())) arrays_.insert_or_assign(name, read_array(file, name));
    } while (file.next_member());
  }

  Listing run() && {
    std::string format = find("format").bytes;
    std::erase(format, '\0');  // old versions wrote it in UTF-32
    const NumpyArray& shape = integers("shape", {2});
    header_.rows = parse_count(std::to_string(shape.whole(0)), "rows");
    header_.columns = parse_count(std::to_string(shape.whole(1)), "columns");
    if (find("data").kind == Kind::complex) header_.field = Field::complex;
    check_count(static_cast<double>(find("data").size()), "entries");

    if (format == "csr" || format == "csc" || format == "bsr")
      add_compressed(format == "csc", format == "bsr");
    else if (format == "coo")
      add_coordinates();
    else if (format == "dia")
      add_diagonals();
    else
      throw Error("the format " + quote(format) + " is not read: convert the matrix by tocsr()");
    check_header(header_);
    return std::move(listing_);
  }

 private:
  static constexpr std::int64_t kAny = -1;

  const NumpyArray& find(const std::string& name) const {
    if (!arrays_.contains(name)) throw Error("the archive has no array '" + name + "'" + kRemedy);
    return arrays_.at(name);
  }

  const NumpyArray& shaped(const std::string& name, const std::vector<std::int64_t>& shape) const {
    const auto fits = [](std::int64_t found, std::int64_t wanted) {
      return wanted == kAny || found == wanted;
    };
    if (!std::ranges::equal(find(name).shape, shape, fits))
      throw Error("array '" + name + "' has the wrong shape for this matrix");
    return find(name);
  }

  const NumpyArray& integers(const std::string& name, const std::vector<std::int64_t>& shape) const {
    if (!find(name).is_whole()) throw Error("array '" + name + "' must hold integers");
    return shaped(name, shape);
  }

  void add(std::int64_t row, std::int64_t column, const NumpyArray& data, std::int64_t k) {
    listing_.add({static_cast<int>(row), static_cast<int>(column), data.real(k)}, data.imaginary(k),
                 header_.entries++);
  }

  // CSR is BSR with blocks of one element, and CSC is its transpose.
  void add_compressed(bool is_by_column, bool has_blocks) {
    const NumpyArray& data = shaped("data", std::vector(has_blocks ? 3 : 1, kAny));
    const std::int64_t height = has_blocks ? data.shape[1] : 1, width = has_blocks ? data.shape[2] : 1;
    if (height == 0 || width == 0 || header_.rows % height != 0 || header_.columns % width != 0)
      throw Error("the blocks do not divide the matrix");
    const std::int64_t lines = is_by_column ? header_.columns : header_.rows / height;
    const std::int64_t places = is_by_column ? header_.rows : header_.columns / width;
    const NumpyArray &starts = integers("indptr", {lines + 1}),
                     &indices = integers("indices", {data.shape[0]});
    std::int64_t k = starts.index(0, 1);
    for (std::int64_t line = 0; line < lines; ++line) {
      const std::int64_t end = starts.index(line + 1, indices.size() + 1);
      if (end < k) throw Error("indptr[" + std::to_string(line + 1) + "] is less than the one before");
      for (; k < end; ++k) {
        const std::int64_t place = indices.index(k, places);
        const auto [row, column] = is_by_column ? std::pair(place, line) : std::pair(line, place);
        for (std::int64_t cell = 0; cell < height * width; ++cell)
          add(row * height + cell / width, column * width + cell % width, data,
              data.at({k, cell / width, cell % width}));
      }
    }
  }

  void add_coordinates() {
    const NumpyArray& data = shaped("data", {kAny});
    const bool is_joined = arrays_.contains("coords");
    const NumpyArray& rows =
        is_joined ? integers("coords", {2, data.size()}) : integers("row", {data.size()});
    const NumpyArray& columns = is_joined ? rows : integers("col", {data.size()});
    for (std::int64_t k = 0; k < data.size(); ++k)
      add(rows.index(is_joined ? rows.at({0, k}) : k, header_.rows),
          columns.index(is_joined ? rows.at({1, k}) : k, header_.columns), data, k);
  }

  // A diagonal is stored by column, and padded where it lies outside the matrix.
  void add_diagonals() {
    const NumpyArray& offsets = integers("offsets", {kAny});
    const NumpyArray& data = shaped("data", {offsets.size(), kAny});
    for (std::int64_t k = 0; k < offsets.size(); ++k) {
      const std::int64_t offset = std::clamp(offsets.whole(k), -kMaxCount, kMaxCount);
      const std::int64_t end = std::min({data.shape[1], header_.columns, header_.rows + offset});
      for (std::int64_t column = std::max<std::int64_t>(offset, 0); column < end; ++column)
        add(column - offset, column, data, data.at({k, column}));
    }
  }

  std::map<std::string, NumpyArray> arrays_;
  Listing listing_;
  Header& header_ = listing_.header;
};

}  // namespace

bool is_scipy_array(std::string_view member) {
  return member.ends_with(kSuffix) &&
         std::ranges::find(kArrayNames, member.substr(0, member.size() - kSuffix.size())) !=
             std::end(kArrayNames);
}

Listing read_scipy(const Reading& reading) { return Unpacker(reading).run(); }

}  // namespace quartet::matrix
