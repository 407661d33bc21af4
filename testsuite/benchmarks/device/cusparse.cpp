#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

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

// A run ends when the GPU has done all that it queued.
void take_part(const Use& use, DeviceJob& job, const double* output, const Run& queue) {
  const auto collect = [&] {
    check(cudaMemcpy(job.output.data(), output, job.output.size() * sizeof(double), cudaMemcpyDeviceToHost));
  };
  use(
      [&] {
        queue();
        check(cudaDeviceSynchronize());
      },
      collect);
}

// y = A x, with the analysis done beforehand.
class Product {
 public:
  Product(const Matrix& a, double* x, double* y, cusparseSpMVAlg_t algorithm)
      : row_(upload(a.row)), col_(upload(a.col)), val_(upload(a.val)), algorithm_(algorithm) {
    check(cusparseCreate(&handle_));
    check(cusparseCreateCsr(&a_, a.rows, a.columns, a.entries(), row_.get(), col_.get(), val_.get(),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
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
  template <class Function, class Last>
  void call(Function function, Last last) const {
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &kOne, a_, x_, &kZero, y_, CUDA_R_64F,
                   algorithm_, last));
  }

  DeviceArray<int> row_, col_;
  DeviceArray<double> val_;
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
  return {{"cuSPARSE CSR_ALG1", [&job, enter](const Use& use) { enter(job, CUSPARSE_SPMV_CSR_ALG1, use); }},
          {"cuSPARSE CSR_ALG2", [&job, enter](const Use& use) { enter(job, CUSPARSE_SPMV_CSR_ALG2, use); }}};
}

}  // namespace

std::vector<Contender> cusparse_products(DeviceJob& job) { return with_each_algorithm(job, enter_products); }
std::vector<Contender> cusparse_cg(DeviceJob& job) { return with_each_algorithm(job, enter_cg); }

}  // namespace quartet::bench
