#include "testsuite/benchmarks/launch.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace quartet::bench {

std::vector<double> launch(const char* launcher, const std::string& name,
                           const std::vector<std::string>& arguments) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  if (!std::filesystem::exists(program)) return {};
  // Each word reaches the shell through the environment, so that it stays one word.
  std::string command = launcher;
  for (std::size_t k = 0; k <= arguments.size(); ++k) {
    const std::string variable = "BENCH_WORD_" + std::to_string(k);
    setenv(variable.c_str(), k == 0 ? program.c_str() : arguments[k - 1].c_str(), 1);
    command += " \"$" + variable + "\"";
  }
  std::FILE* const output = popen((command + " </dev/null").c_str(), "r");
  std::vector<double> numbers;
  for (double number = 0; output != nullptr && std::fscanf(output, "%lf", &number) == 1;)
    numbers.push_back(number);
  if (output == nullptr || pclose(output) != 0 || numbers.empty()) throw std::runtime_error(name + " failed");
  return numbers;
}

}  // namespace quartet::bench
