#include "edits.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

namespace {

double* map(void* place, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (place != nullptr ? MAP_FIXED : 0);
  return static_cast<double*>(mmap(place, bytes, PROT_READ | PROT_WRITE, flags, -1, 0));
}

struct ValueEditor : Editor {
  void edit(Csr& a, int entry) override { a.val[entry] = 0.25 - a.val[entry]; }
};

struct ColumnEditor : Editor {
  void edit(Csr& a, int entry) override { a.col[entry] = (a.col[entry] + 17) % a.cols; }
};

// Gives a row's first entry to the row before.
struct BoundEditor : Editor {
  void edit(Csr& a, int entry) override {
    const auto bound = std::upper_bound(a.row.begin() + 1, a.row.end() - 1, entry);
    if (bound + 1 < a.row.end() && bound[0] < bound[1]) ++*bound;
  }
};

}  // namespace

MappedValues::MappedValues(const Vec& values)
    : bytes(values.size() * sizeof(double)), data(map(nullptr, bytes)) {
  std::copy(values.begin(), values.end(), data);
}

MappedValues::~MappedValues() { munmap(data, bytes); }

void MappedValues::drop_pages(int first_entry) {
  madvise(data + first_entry / 512 * 512, 4096, MADV_DONTNEED);
}

void MappedValues::map_anew() { map(data, bytes); }

std::unique_ptr<Editor> make_editor(int kind) {
  if (kind == 0) return std::make_unique<ValueEditor>();
  if (kind == 1) return std::make_unique<ColumnEditor>();
  return std::make_unique<BoundEditor>();
}

void set_on_another_thread(double* value, double number) {
  std::thread([=] { *value = number; }).join();
}

void set_by_system_call(double* value, double number) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], &number, sizeof number) < 0 ||
      read(ends[0], value, sizeof number) < 0)
    std::abort();
  close(ends[0]);
  close(ends[1]);
}
