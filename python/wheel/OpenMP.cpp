//===- OpenMP.cpp - Opens libgomp on first use ----------------------------===//
//
// The wheel carries no libgomp, since kernels must share PyTorch's threads. Nor
// does it link one, since the tools start without PyTorch. By the time a kernel
// runs from Python, PyTorch has loaded its own, and `dlopen` finds that one by
// its name. argand-run takes the system's. Where there is none at all, the
// calling thread is a team of one.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>

template <typename Function>
static Function *find(const char *name) {
  static void *library = dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL);
  return library ? reinterpret_cast<Function *>(dlsym(library, name)) : nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags) {
  static auto *function = find<decltype(GOMP_parallel)>("GOMP_parallel");
  if (function)
    function(body, data, threads, flags);
  else
    body(data);
}

int omp_get_num_threads() {
  static auto *function = find<int()>("omp_get_num_threads");
  return function ? function() : 1;
}

int omp_get_thread_num() {
  static auto *function = find<int()>("omp_get_thread_num");
  return function ? function() : 0;
}
}
// NOLINTEND(readability-identifier-naming)
