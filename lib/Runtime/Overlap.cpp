//===- Overlap.cpp - Layouts at which a write would not be eager's --------===//

#include "Overlap.h"

#include "argand/Runtime/Message.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

using namespace argand::runtime;

namespace {
/// The sums of `step * count` over some steps, each count from 0 to a limit.
class Sums {
public:
  void add(int64_t step, int64_t limit) {
    if (step != 0 && limit > 0)
      limits[std::abs(step)] += limit;
  }

  /// Whether a sum lies in the range. The search is exact, but where it would
  /// take too long the answer is yes.
  bool mayReach(int64_t low, int64_t high) {
    return mayReach(limits.begin(), low, high);
  }

private:
  using Limits = std::map<int64_t, int64_t, std::greater<>>;

  bool mayReach(Limits::iterator term, int64_t low, int64_t high) {
    if (high < 0 || low <= 0)
      return high >= 0;
    if (term == limits.end())
      return false;
    auto [step, limit] = *term++;
    int64_t rest = 0, divisor = step;
    for (auto other = term; other != limits.end(); ++other) {
      rest += other->first * other->second;
      divisor = std::gcd(divisor, other->first);
    }
    if (high / divisor * divisor < low)
      return false;
    for (int64_t count = std::min(limit, high / step);
         count >= 0 && count * step + rest >= low; --count)
      if (--budget < 0 ||
          mayReach(term, low - count * step, high - count * step))
        return true;
    return false;
  }

  Limits limits;
  int budget = 1 << 16;
};

/// The addresses of a tensor's lowest and highest elements.
struct Extent {
  int64_t low, high;
};
} // namespace

static int64_t getElementBytes(const TensorView &tensor) {
  return static_cast<int64_t>(getByteSize(tensor.dtype));
}

static int64_t getByteStride(const TensorView &tensor, size_t axis) {
  return tensor.getScalarStride(axis) * getElementBytes(tensor) /
         (isComplex(tensor.dtype) ? 2 : 1);
}

static Extent getExtent(const TensorView &tensor) {
  auto first = static_cast<int64_t>(reinterpret_cast<intptr_t>(tensor.data));
  Extent extent{first, first};
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    int64_t reach = getByteStride(tensor, axis) * (tensor.shape[axis] - 1);
    (reach < 0 ? extent.low : extent.high) += reach;
  }
  return extent;
}

/// Walks up from the lowest element of `a`, and down from the highest of `b`.
static bool mayOverlap(const TensorView &a, const TensorView &b) {
  if (a.isEmpty() || b.isEmpty())
    return false;
  Extent x = getExtent(a), y = getExtent(b);
  if (x.high + getElementBytes(a) <= y.low ||
      y.high + getElementBytes(b) <= x.low)
    return false;
  Sums sums;
  for (const TensorView *tensor : {&a, &b})
    for (size_t axis = 0; axis < tensor->shape.size(); ++axis)
      sums.add(getByteStride(*tensor, axis), tensor->shape[axis] - 1);
  int64_t distance = y.high - x.low;
  return sums.mayReach(distance - getElementBytes(a) + 1,
                       distance + getElementBytes(b) - 1);
}

/// Two positions first differ on some axis. Can the later axes undo that?
static bool mayOverlapItself(const TensorView &tensor) {
  if (tensor.isDenseFrom(0))
    return false;
  for (size_t first = 0; first < tensor.shape.size(); ++first) {
    if (tensor.shape[first] == 1)
      continue;
    int64_t step = std::abs(getByteStride(tensor, first)), target = -step;
    Sums sums;
    sums.add(step, tensor.shape[first] - 2);
    for (size_t axis = first + 1; axis < tensor.shape.size(); ++axis) {
      int64_t other = std::abs(getByteStride(tensor, axis));
      sums.add(other, 2 * (tensor.shape[axis] - 1));
      target += other * (tensor.shape[axis] - 1);
    }
    if (sums.mayReach(target, target))
      return true;
  }
  return false;
}

static bool isChanged(const Plan &plan, BufferId input) {
  return plan.buffers[input].isWritten ||
         std::ranges::any_of(plan.aliases, [&](const Alias &alias) {
           return alias.replaces && alias.input == input;
         });
}

bool argand::runtime::restrictsLayouts(const Plan &plan) {
  for (BufferId input = 0; input < plan.inputCount; ++input)
    if (plan.buffers[input].isContiguous || isChanged(plan, input))
      return true;
  return false;
}

MaybeError argand::runtime::checkLayouts(const Plan &plan,
                                         std::span<const TensorView> inputs) {
  for (BufferId input = 0; input < plan.inputCount; ++input) {
    const Buffer &buffer = plan.buffers[input];
    auto refuse = [&](const auto &...reason) {
      return makeError(Error::Kind::Argument, "argument '", buffer.name, "' ",
                       reason...);
    };
    if (buffer.isContiguous && !inputs[input].isDenseFrom(0))
      return refuse("must be contiguous, since what the program's writes "
                    "reach depends on whether a reshape of it is a copy");
    if (buffer.isWritten && mayOverlapItself(inputs[input]))
      return refuse("is written, but several of its elements may share memory, "
                    "as in an expanded tensor; pass a clone");
    if (!isChanged(plan, input))
      continue;
    for (BufferId other = 0; other < plan.inputCount; ++other)
      if (other != input && !plan.buffers[other].isScalar &&
          mayOverlap(inputs[input], inputs[other]))
        return refuse("is changed in place, but may share memory with '",
                      plan.buffers[other].name, "'; pass a clone of one");
  }
  return std::nullopt;
}
