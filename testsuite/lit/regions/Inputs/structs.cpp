// Where foralls go through arrays of structs, a member that is reached by a reference may be away too.
#include <cstdio>
#include <vector>

struct Cell {
  double mass = 0;
  int tag = 0;
};

void grow(std::vector<Cell>& cells, Cell& last) {
  const int n = static_cast<int>(cells.size());
  for (int step = 0; step < 3; ++step) {
#pragma sparse forall
    for (int i = 0; i < n; ++i) cells[i].mass += i + cells[i].tag;
    last.tag = step + 1;
#pragma sparse forall
    for (int i = 0; i < n; ++i) cells[n - 1 - i].mass += 1;
    std::printf("%g\n", last.mass);
  }
}

int main() {
  std::vector<Cell> cells(600);
  grow(cells, cells.back());
  std::printf("%g %d\n", cells.back().mass, cells.back().tag);
}
