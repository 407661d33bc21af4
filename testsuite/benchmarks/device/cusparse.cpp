#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <source_location>
#include <stdexcept>

#include "testsuite/benchmarks/device/contenders.h"

namespace quartet::bench {
namespace {

constexpr double kOne = 1, kZero = 0;

// All three libraries give 0 for success.
void check(int status, std::source_location where = std::source_location::current()) {
  if (status == 0) return;
  throw std::runtime_error("the CUDA call at " + std::string(where.file_name()) + ":" +
                           std::to_string(where.line()) + " failed with status " + std::to_string(status) +
                           "; this benchmark needs an NVIDIA GPU");
}

template <class T>
using DeviceArray = std::unique_ptr<T, decltype(&cudaFree)>;

template <class T>
DeviceArray<T> allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

template <class T>
DeviceArray<T> upload(const std::vector<T>& host) {
  DeviceArray<T> array = allocate<T>(host.size());
  check(cudaMemcpy(array.get(), host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

void take_part(const Use& use, DeviceJob& job, const double* output, const Run& queue) {
  const auto collect = [&] {
    check(cudaMemcpy(job.output.data(), output, job.output.size() * sizeof(double), cudaMemcpyDeviceToHost));
  };
  use(
      [&] {
        queue();
        wait_for_gpu();
      },
      collect);
}

// cuSPARSE's sliced ELLPACK: slices of rows, each padded to its longest and stored by columns.
constexpr int kSliceRows = 32;

std::vector<long> slice_offsets(const Matrix& a) {
  std::vector<long> offsets = {0};
  for (int first = 0; first < a.rows; first += kSliceRows) {
    long longest = 0;
    for (int i = first; i < std::min(a.rows, first + kSliceRows); ++i)
      longest = std::max<long>(longest, a.row[i + 1] - a.row[i]);
    offsets.push_back(offsets.back() + longest * kSliceRows);
  }
  return offsets;
}

// y = A x, with the analysis done beforehand.
class Product {
 public:
  Product(const Matrix& a, double* x, double* y, cusparseSpMVAlg_t algorithm) : algorithm_(algorithm) {
    check(cusparseCreate(&handle_));
    algorithm == CUSPARSE_SPMV_SELL_ALG1 ? send_slices(a) : send_rows(a);
    check(cusparseCreateDnVec(&x_, a.columns, x, CUDA_R_64F));
    check(cusparseCreateDnVec(&y_, a.rows, y, CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_ = allocate<char>(bytes);
    call(cusparseSpMV_preprocess, buffer_.get());
  }
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;
  ~Product() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void run() const { call(cusparseSpMV, buffer_.get()); }

 private:
  void send_rows(const Matrix& a) {
    row_ = upload(a.row), col_ = upload(a.col), val_ = upload(a.val);
    check(cusparseCreateCsr(&a_, a.rows, a.columns, a.entries(), row_.get(), col_.get(), val_.get(),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  }

  void send_slices(const Matrix& a) {
    const std::vector<long> offsets = slice_offsets(a);
    std::vector<int> columns(offsets.back(), -1);
    std::vector<double> values(offsets.back());
#pragma omp parallel for
    for (int i = 0; i < a.rows; ++i) {
      long slot = offsets[i / kSliceRows] + i % kSliceRows;
      for (int j = a.row[i]; j < a.row[i + 1]; ++j, slot += kSliceRows)
        columns[slot] = a.col[j], values[slot] = a.val[j];
    }
    row_ = upload(std::vector<int>(offsets.begin(), offsets.end())), col_ = upload(columns),
    val_ = upload(values);
    check(cusparseCreateSlicedEll(&a_, a.rows, a.columns, a.entries(), offsets.back(), kSliceRows, row_.get(),
                                  col_.get(), val_.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  }

  template <class Function, class Last>
  void call(Function function, Last last) const {
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &kOne, a_, x_, &kZero, y_, CUDA_R_64F,
                   algorithm_, last));
  }

  DeviceArray<int> row_ = {nullptr, cudaFree}, col_ = {nullptr, cudaFree};
  DeviceArray<double> val_ = {nullptr, cudaFree};
  DeviceArray<char> buffer_ = {nullptr, cudaFree};
  cusparseSpMVAlg_t algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr, y_ = nullptr;
};

void enter_products(DeviceJob& job, cusparseSpMVAlg_t algorithm, const Use& use) {
  const DeviceArray<double> x = upload(job.input), y = upload(job.output);
  const Product product(job.a, x.get(), y.get(), algorithm);
  take_part(use, job, y.get(), [&] {
    for (int k = 0; k < kProducts; ++k) product.run();
  });
}

void enter_cg(DeviceJob& job, cusparseSpMVAlg_t algorithm, const Use& use) {
  const int n = job.a.rows;
  const DeviceArray<double> b = upload(job.input), x = upload(job.input), r = upload(job.input),
                            p = upload(job.input), q = upload(job.input);
  const Product product(job.a, p.get(), q.get(), algorithm);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
  const auto dot = [&](const DeviceArray<double>& u, const DeviceArray<double>& v) {
    double result = 0;
    check(cublasDdot(blas, n, u.get(), 1, v.get(), 1, &result));
    return result;
  };
  take_part(use, job, x.get(), [&] {
    check(cudaMemsetAsync(x.get(), 0, n * sizeof(double)));
    check(cublasDcopy(blas, n, b.get(), 1, r.get(), 1));
    check(cublasDcopy(blas, n, b.get(), 1, p.get(), 1));
    double rho = dot(r, r);
    for (int step = 0; step < kSteps; ++step) {
      product.run();
      const double alpha = rho / dot(p, q), minus_alpha = -alpha;
      check(cublasDaxpy(blas, n, &alpha, p.get(), 1, x.get(), 1));
      check(cublasDaxpy(blas, n, &minus_alpha, q.get(), 1, r.get(), 1));
      const double next_rho = dot(r, r), beta = next_rho / rho;
      rho = next_rho;
      // p = r + beta p in one pass
      check(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &kOne, r.get(), n, &beta, p.get(), n, p.get(),
                        n));
    }
  });
}

std::vector<Contender> with_each_algorithm(DeviceJob& job,
                                           void (*enter)(DeviceJob&, cusparseSpMVAlg_t, const Use&)) {
  std::vector<Contender> contenders;
  const auto add = [&](const char* name, cusparseSpMVAlg_t algorithm) {
    contenders.push_back({name, [&job, enter, algorithm](const Use& use) { enter(job, algorithm, use); }});
  };
  add("CSR_ALG1", CUSPARSE_SPMV_CSR_ALG1);
  add("CSR_ALG2", CUSPARSE_SPMV_CSR_ALG2);
  // With more padding it could not win, and might not fit.
  if (slice_offsets(job.a).back() <= std::min<long>(3L * job.a.entries(), INT_MAX))
    add("SELL_ALG1", CUSPARSE_SPMV_SELL_ALG1);
  return contenders;
}

}  // namespace

void wait_for_gpu() { check(cudaDeviceSynchronize()); }

std::vector<Contender> cusparse_products(DeviceJob& job) { return with_each_algorithm(job, enter_products); }
std::vector<Contender> cusparse_cg(DeviceJob& job) { return with_each_algorithm(job, enter_cg); }

}  // namespace quartet::bench
