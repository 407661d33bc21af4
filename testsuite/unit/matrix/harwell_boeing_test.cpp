#include "testsuite/unit/matrix/support.h"

namespace quartet::test {
namespace {

using HarwellBoeing = FileTest;

std::string file(const std::string& type_and_sizes, const std::string& formats, const std::string& data) {
  return "A title\n 3 1 1 1\n" + type_and_sizes + " 0\n" + formats + "\n" + data;
}

// The diagonal of a 2 x 2 matrix.
std::string diagonal(const std::string& format, const std::string& values) {
  return file("RUA 2 2 2", "(3I2) (2I2) " + format, " 1 2 3\n 1 2\n" + values + "\n");
}

TEST_F(HarwellBoeing, ReadsEveryAssembledType) {
  const auto lower_left = [](const std::string& type, const std::string& values) {
    return file(type + " 2 2 1", "(3I2) (2I2) (2F4.1)", " 1 2 2\n 2\n" + values);
  };
  expect_cases({
      {lower_left("RUA", " 1.5"), "2x2 (2,1)=1.5"},
      {lower_left("rsa", " 1.5"), "2x2 (1,2)=1.5 (2,1)=1.5"},
      {lower_left("RZA", " 1.5"), "2x2 (1,2)=-1.5 (2,1)=1.5"},
      {lower_left("CHA", " 1.5 2.0"), "2x2 (1,2)=1.5-2i (2,1)=1.5+2i"},
      {lower_left("PSA", ""), "2x2 (1,2)=1 (2,1)=1"},
      {file("ira 2 3 3", "(2I1) (2I1) (2I3)", "13\n34\n21\n2\n-10200\n  3\n"),
       "2x3 (1,1)=200 (2,1)=-10 (2,3)=3"},
      {file("RUA 2 1 0", "(2I2) (2I2) (2F4.1)", " 1 1\n"), "2x1"},
  });
}

TEST_F(HarwellBoeing, ReadsFieldsAsFortranDoes) {
  const std::string expected = "2x2 (1,1)=1.5 (2,2)=-0.25";
  expect_cases({
      {diagonal("(2E8.2)", "0.15E+01-.25E+00"), expected},
      {diagonal("(1P,2D9.2)", " 1.50D 00-2.50D-01"), expected},
      {diagonal("(1p2f6.1)", "  15.0  -2.5"), expected},
      {diagonal("(2F4.2)", " 150 -25"), expected},
      {diagonal("(2(1X,ES9.2E2))", "  1.50E+00 -2.50E-01"), expected},
      {diagonal("(E9.3)", "0.150+001\n-.250+000"), expected},
      {diagonal("(2F5.2)", " 1.50-0.25  CARD0007"), expected},
      {diagonal("(2E12.2)", "   1.50E+00  -2.50E-01"), expected},  // narrower than declared
      {diagonal("(2F4.1)", " 1.50 -0.25"), expected},              // wider
      {diagonal("(SP,1P,2E9.2)", "+1.50E+00-2.50E-01"), expected},
      {diagonal("(BN,SS,2F5.2)", " 1.50-0.25"), expected},
      {diagonal("(1P,2I4.3)", " 015-025"), "2x2 (1,1)=15 (2,2)=-25"},
      {diagonal("(2I4.0)", "       7"), "2x2 (1,1)=0 (2,2)=7"},
      {diagonal("(2D9.2)", " 1.50D 00         "), "2x2 (1,1)=1.5 (2,2)=0"},
  });
}

TEST_F(HarwellBoeing, SkipsRightHandSides) {
  expect_cases(
      {{"\r\n 4 1 1 1 1\r\nRUA 1 1 1\r\n(2I2) (1I2) (1F4.1) (1F4.1)\r\nF 1 0\r\n 1 2\r\n 1\r\n 2.5\r\n "
        "9.0\r\n",
        "1x1 (1,1)=2.5"}});
}

TEST_F(HarwellBoeing, RefusesWithLineAndCause) {
  const auto pattern = [](const std::string& data) { return file("PSA 2 2 2", "(3I2) (1I2)", data); };
  expect_cases({
      {file("RSE 2 2 2", "", ""), ":3: elemental matrices are not supported"},
      {file("RUA 2 2 99999999999", "", ""), ":3: too many entries"},
      {file("RUA 2 2 2", "(3I2) (2I2)", ""), ":4: expected 3 Fortran formats"},
      {diagonal("(2A8)", ""), ":4: the Fortran format '(2A8)' is not one repeated field"},
      {diagonal("(E9.2,F4.1)", ""), ":4: the Fortran format '(E9.2,F4.1)' is not one repeated field"},
      {diagonal("(2F4.1)", " 1.5 2,5"), ":7: the value '2,5' is not a number"},
      {diagonal("(2F4.1)", " 1.5"), ":7: expected 2 values of 4 columns each"},
      {diagonal("(2F4.1)", "     1.5  0007"), ":7: expected 2 values of 4 columns each"},
      {pattern(" 0 1 2\n"), ":5: the first column pointer must be 1"},
      {pattern(" 1 3 2\n"), ":5: the column pointer '2' is less than the one before"},
      {pattern(" 1 2 4\n"), ":5: the column pointer '4' is past the last entry"},
      {pattern(" 1 2 2\n"), ":5: the column pointers cover 1 entries, but 2 are declared"},
      {pattern(" 1 2 3\n 1\n"), ":6: the file ends early: 2 row indices declared, 1 found"},
      {pattern(" 1 2 3\n 1\n 3\n"), ":7: row '3' is out of range"},
      {pattern(" 1 2 3\n 2\n 1\n"), ":6: a symmetric form lists one triangle"},
  });
}

TEST_F(HarwellBoeing, SurvivesDamage) {
  expect_survives_damage(
      file("CSA 3 3 3", "(4I2) (2I2) (1P,3(1X,D8.2))",
           " 1 3 3 4\n 1 3\n 3\n 1.00D 00 2.00D+01 3.00D-01\n      4.5      600 7.00D+00\n"));
}

}  // namespace
}  // namespace quartet::test
