// __LINE__, __FILE__ and __func__ are the same before, inside and after the translated statements.
// RUN: %same-output --clang %s
#include "fixture.h"

static void where(const char* file, int line, const char* function) {
  const char* slash = std::strrchr(file, '/');
  std::printf("%s:%d in %s\n", slash ? slash + 1 : file, line, function);
}

int main() {
  const Csr a = stencil(48);
  Vec x = numbers(a.cols, 1), y(a.rows);
  where(__FILE__, __LINE__, __func__);

#pragma sparse hold
  for (int it = 0; it < 2; ++it) {
    where(__FILE__, __LINE__, __func__);

#pragma sparse forall  // PACKED
    for (int i = 0; i < a.rows; ++i) {
      double s = __LINE__;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j) s += a.val[j] * x[a.col[j]];

      // A blank line and a comment, so that the next line is not simply the one after.
      y[i] = s + 0.25 * __LINE__ + sizeof __func__;
    }
    where(__FILE__, __LINE__, __func__);
    stir(x, y);
  }
  where(__FILE__, __LINE__, __func__);
  digest("x", x);
}
