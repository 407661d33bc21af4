// quartet-c++: a C++ compiler that understands the sparse directives.
#include "compiler/driver/failure.h"
#include "compiler/tools/drop_in.h"

int main(int argc, char** argv) {
  using namespace quartet::driver;
  return run_command("quartet-c++", argc, argv,
                     [](const Words& words) { return quartet::tools::drop_in(Language::cxx, words); });
}
