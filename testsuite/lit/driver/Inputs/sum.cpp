// The smallest program with a directive. Under -Wall -Werror it builds only if that was translated.
#include <cstdio>

int main() {
  const int terms[] = {1, 2, 3, 4};
  int sum = 0;
#pragma sparse forall
  for (int i = 0; i < 4; ++i) sum += terms[i];
  std::printf("sum %d at %s:%d\n", sum, __FILE__, __LINE__);
}
