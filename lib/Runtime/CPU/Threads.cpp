//===- Threads.cpp - Spreading a kernel's work over threads ---------------===//

#include "CPU/Threads.h"

#include <algorithm>

// libgomp's own interface, since Clang compiles `#pragma omp` for another one.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags);
int omp_get_num_threads();
int omp_get_thread_num();
}
// NOLINTEND(readability-identifier-naming)

using namespace argand;
using namespace argand::runtime;

/// Scalar operations that repay handing work to another thread: a few
/// microseconds of vector code.
static constexpr int64_t minCostPerThread = 1 << 16;

/// Runs part `part` of `parts` nearly equal ones.
static void runPart(const Dispatch &dispatch, int64_t part, int64_t parts) {
  auto getStart = [&](int64_t i) {
    return i * (dispatch.work / parts) + std::min(i, dispatch.work % parts);
  };
  using Kernel = void(const int64_t *parameters, int64_t begin, int64_t end);
  reinterpret_cast<Kernel *>(dispatch.entry)(
      dispatch.parameters.data(), getStart(part), getStart(part + 1));
}

static int64_t countParts(const Dispatch &dispatch, int64_t threads) {
  return std::min({threads, dispatch.work, dispatch.cost / minCostPerThread});
}

static void runTeamMember(void *data) {
  const auto &dispatch = *static_cast<const Dispatch *>(data);
  // The team can be smaller than was asked, as inside another parallel region.
  int64_t parts = countParts(dispatch, omp_get_num_threads());
  if (int64_t part = omp_get_thread_num(); part < parts)
    runPart(dispatch, part, parts);
}

void runtime::runOnThreads(const Dispatch &dispatch) {
  if (countParts(dispatch, dispatch.threads) <= 1) {
    runPart(dispatch, 0, 1);
    return;
  }
  // Ask for every thread even if some will idle: libgomp ends the threads that
  // a smaller team leaves out, and must start them again for the next one.
  GOMP_parallel(runTeamMember, const_cast<Dispatch *>(&dispatch),
                dispatch.threads, /*flags=*/0);
}
