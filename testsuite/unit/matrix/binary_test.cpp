// PETSc's binary files, and SciPy's archives.
#include <algorithm>
#include <bit>

#include "runtime/matrix/io/load.h"
#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

using Binary = FileTest;

const std::string kMatrix = "2x3 (1,1)=1.5 (1,3)=2 (2,2)=-3";

template <class T>
std::string bytes(std::initializer_list<T> numbers, std::endian order = std::endian::big) {
  std::string all;
  for (const T& number : numbers) {
    all.append(reinterpret_cast<const char*>(&number), sizeof number);
    if (order != std::endian::native) std::reverse(all.end() - sizeof number, all.end());
  }
  return all;
}

template <class Int>
std::string petsc_pattern() {
  return bytes<Int>({1211216, 2, 3, 3, 2, 1, 0, 2, 1});
}

const std::string kValues = bytes({1.5, 2.0, -3.0});

TEST_F(Binary, PetscOfEveryBuild) {
  const std::string vector = bytes({1211214, 2}) + bytes({1.0, 1.0});
  const std::string complex = petsc_pattern<int>() + bytes({1.5, 1.0, 2.0, 0.0, -3.0, -1.0});
  expect_cases({
      {petsc_pattern<int>() + kValues, kMatrix},
      {petsc_pattern<std::int64_t>() + kValues, kMatrix},
      {petsc_pattern<int>() + kValues + vector, kMatrix},
      {complex + vector, "2x3 (1,1)=1.5+1i (1,3)=2+0i (2,2)=-3-1i"},
      {bytes({1211216, 1, 3, -1}) + kValues, "1x3 (1,1)=1.5 (1,2)=2 (1,3)=-3"},
      {vector, ": the PETSc file starts with a vector"},
      {petsc_pattern<int>() + bytes({1.5F, 2.0F, -3.0F}),
       ": the file ends early: 3 values in double precision"},
      {complex.substr(0, complex.size() - 1), ": the file's length fits neither real nor complex values"},
      {bytes({1211216, 2, -3, 3}), ": the number of columns '-3' is negative"},
      {bytes({1211216, 2, 3, 2000000000, 1, 1}), ": the file ends early: 2000000000 column indices"},
      {bytes({1211216, 2, 3, 3, 2, 2, 0, 2, 1}) + kValues, ": row lengths[1] is 2"},
      {bytes({1211216, 2, 3, 3, 1, 1, 0, 2, 1}) + kValues, ": the row lengths cover 2 entries, but 3"},
      {bytes({1211216, 2, 3, 3, 2, 1, 0, 3, 1}) + kValues, ": column indices[1] is 3"},
  });
  expect_survives_damage(petsc_pattern<int>() + kValues + vector);
}

Member array(const std::string& name, const std::string& type, const std::string& shape,
             const std::string& data, const std::string& is_column_major = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + is_column_major + ", 'shape': (" + shape + "), }\n";
  return {name + ".npy", std::string("\x93NUMPY\1\0", 8) +
                             bytes({static_cast<std::uint16_t>(header.size())}, std::endian::little) +
                             header + data};
}

Member integers(const std::string& name, std::initializer_list<int> numbers) {
  return array(name, "<i4", std::to_string(numbers.size()) + ",", bytes(numbers, std::endian::little));
}

TEST_F(Binary, ScipyOfEveryFormat) {
  const auto expect = [&](const std::string& format, std::vector<Member> members,
                          const std::string& outcome) {
    members.insert(members.begin(), array("shape", ">i8", "2,", bytes<std::int64_t>({2, 3})));
    if (!format.empty()) members.push_back(array("format", "|S3", "", format));
    expect_outcome(pack("zip", nullptr, members), outcome);
  };
  const Member data = array("data", ">f8", "3,", kValues);
  const Member indices = integers("indices", {0, 2, 1}), starts = integers("indptr", {0, 2, 3});
  expect("csr", {indices, starts, data}, kMatrix);
  expect("csc", {integers("indices", {0, 0, 1}), integers("indptr", {0, 1, 1, 3}), data},
         "2x3 (1,1)=1.5 (1,3)=2 (2,3)=-3");
  expect("coo", {integers("row", {0, 0, 1}), integers("col", {0, 2, 1}), data}, kMatrix);
  expect("coo", {array("coords", ">i4", "2, 3", bytes({0, 0, 1, 0, 2, 1})), data}, kMatrix);
  expect("bsr",
         {integers("indices", {2}), integers("indptr", {0, 1}), array("data", "|i1", "1, 2, 1", "\7\xFF")},
         "2x3 (1,3)=7 (2,3)=-1");
  expect("dia", {integers("offsets", {-1, 1}), array("data", "|u1", "2, 3", "\1\2\3\4\5\6", "True")},
         "2x3 (1,2)=4 (2,1)=1 (2,3)=6");
  expect("coo",
         {integers("row", {1}), integers("col", {2}), array("data", ">c8", "1,", bytes({1.0F, -2.0F}))},
         "2x3 (2,3)=1-2i");

  expect("", {indices, starts, data}, ": the archive has no array 'format': save the matrix by");
  expect("lil", {data}, ": the format 'lil' is not read");
  expect("csr", {indices, integers("indptr", {0, 2, 1}), data}, ": indptr[2] is less than the one before");
  expect("csr", {indices, integers("indptr", {0, 3}), data}, ": array 'indptr' has the wrong shape");
  expect("csr", {integers("indices", {0, 3, 1}), starts, data}, ": indices[1] is 3");
  expect("csr", {indices, starts, array("data", "<f2", "3,", "123456")}, ": array 'data': its type '<f2'");
  expect("csr", {indices, starts, array("data", ">f8", "4,", kValues)},
         ": array 'data': its length does not");
}

// As a rank does.
TEST_F(Binary, AWindowGetsItsOwnRows) {
  for (const std::string& text : {petsc_pattern<int>() + kValues, std::string("% sym positive\n2 1 -3\n")}) {
    matrix::Arrays made;
    matrix::load(write(text), Team(), matrix::Destination(made, {.share = 1, .shares = 2}));
    EXPECT_EQ(made.row, (std::vector{0, 1}));
    EXPECT_EQ(made.val, std::vector{-3.0});
  }
}

}  // namespace
}  // namespace quartet::test
