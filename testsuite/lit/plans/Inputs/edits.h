// Ways to change a matrix out of the sight of the file that multiplies by it.
#pragma once

#include <memory>

#include "../../loops/fixture.h"

// Values in a mapping of their own.
struct MappedValues {
  explicit MappedValues(const Vec& values);
  MappedValues(const MappedValues&) = delete;
  ~MappedValues();

  void drop_pages(int first_entry);
  void map_anew();

  std::size_t bytes;
  double* data;
};

struct Editor {
  virtual ~Editor() = default;
  virtual void edit(Csr& a, int entry) = 0;
};

std::unique_ptr<Editor> make_editor(int kind);
void set_on_another_thread(double* value, double number);
void set_by_system_call(double* value, double number);
