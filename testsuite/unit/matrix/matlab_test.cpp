// MATLAB's files, as matio writes them.
#include <matio.h>

#include <fstream>
#include <sstream>

#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

const std::string kMatrix = "2x3 (1,1)=1.5 (1,3)=2 (2,2)=-3";

class Matlab : public FileTest {
 protected:
  matvar_t* sparse(const char* name, int flags = 0) {
    mat_complex_split_t parts = {values, imaginary};
    const bool is_logical = flags == MAT_F_LOGICAL;
    void* const data = is_logical               ? static_cast<void*>(truths)
                       : flags == MAT_F_COMPLEX ? static_cast<void*>(&parts)
                                                : values;
    mat_sparse_t arrays = {3, rows, 3, starts, 4, 3, data};
    return Mat_VarCreate(name, MAT_C_SPARSE, is_logical ? MAT_T_UINT8 : MAT_T_DOUBLE, 2, sizes, &arrays,
                         flags);
  }
  matvar_t* dense(const char* name) {
    std::size_t shape[] = {3, 1};
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, shape, values, 0);
  }

  std::string saved(std::initializer_list<matvar_t*> variables, mat_ft version = MAT_FT_MAT5,
                    matio_compression compression = MAT_COMPRESSION_NONE) const {
    const std::string path = folder / "saved.mat";
    mat_t* const file = Mat_CreateVer(path.c_str(), nullptr, version);
    for (matvar_t* variable : variables) {
      EXPECT_EQ(Mat_VarWrite(file, variable, compression), 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
    std::ostringstream bytes;
    bytes << std::ifstream(path).rdbuf();
    return bytes.str();
  }

  std::size_t sizes[2] = {2, 3};
  mat_uint32_t rows[3] = {0, 1, 0}, starts[4] = {0, 1, 2, 3};
  double values[3] = {1.5, -3, 2}, imaginary[3] = {1, -1, 0};
  std::uint8_t truths[3] = {1, 1, 1};
};

TEST_F(Matlab, TheOnlySparseVariableIsRead) {
  std::size_t one[] = {1, 1};
  const char* fields[] = {"b", "A"};
  matvar_t* const problem = Mat_VarCreateStruct("Problem", 2, one, fields, 2);
  Mat_VarSetStructFieldByName(problem, "b", 0, dense(nullptr));
  Mat_VarSetStructFieldByName(problem, "A", 0, sparse(nullptr));
  expect_cases({
      {saved({dense("b"), sparse("K")}), kMatrix},
      {saved({sparse("K")}, MAT_FT_MAT73), kMatrix},
      {saved({problem}, MAT_FT_MAT5, MAT_COMPRESSION_ZLIB), kMatrix},
      {saved({sparse("K", MAT_F_COMPLEX)}), "2x3 (1,1)=1.5+1i (1,3)=2+0i (2,2)=-3-1i"},
      {saved({sparse("K", MAT_F_LOGICAL)}), "2x3 (1,1)=1 (1,3)=1 (2,2)=1"},
      {saved({sparse("K"), sparse("M")}), ": the file has several sparse matrices, such as 'K' and 'M'"},
      {saved({dense("b")}), ": the MATLAB file has no sparse matrix"},
  });
  expect_outcome(pack("zip", nullptr, {{"README", "?"}, {"k.mat", saved({sparse("K")})}}), kMatrix);
}

TEST_F(Matlab, DamageIsRefused) {
  const std::string whole = saved({sparse("K")}),
                    packed = saved({sparse("K")}, MAT_FT_MAT5, MAT_COMPRESSION_ZLIB);
  rows[1] = 2;
  expect_cases({
      {saved({sparse("K")}), ": row indices[1] is 2, but must be at least 0 and less than 2"},
      {whole.substr(0, whole.size() - 8), ": the MATLAB file is damaged"},
      {packed.substr(0, packed.size() - 12), ": the MATLAB file is damaged"},
      {"MATLAB 5.0 MAT-file", ": the MATLAB file has a damaged header"},
  });
  expect_survives_damage(whole);
}

}  // namespace
}  // namespace quartet::test
