//===- Windows.cpp - Sliding windows, and their sum -----------------------===//

#include "Axes.h"
#include "Operand.h"

using namespace argand;
using namespace mlir;

Value FunctionBuilder::unfold(Value x, int64_t axis, const SizeExpr &size,
                              const SizeExpr &step) {
  // PyTorch takes a tensor with no axes for a list, and gives its first window.
  if (getRank(x) == 0)
    return select(unfold(unsqueeze(x, 0), axis, size, step), 0, 0);
  requireAtLeast(size, 0, "the window's size");
  requireAtLeast(step, 1, "the step");
  return infer<UnfoldOp>(x, resolveAxis(axis, getRank(x)), size, step);
}

/// The windows and the result are cut into blocks of `step`. Block `i` gathers
/// block `k` of window `i - k`, which reads as zero if there is none. So the
/// order of the sum is fixed, and a block's elements are loaded side by side.
Value FunctionBuilder::overlapAdd(Value windows, int64_t axis,
                                  const SizeExpr &step, const SizeExpr &start,
                                  const SizeExpr &length) {
  int64_t last = getRank(windows) - 1;
  axis = resolveAxis(axis, last);
  requireAtLeast(step, 1, "the step");
  requireAtLeast(length, 0, "the length");
  SizeExpr overlaps = ceilDiv(getShape(windows).back(), step);
  Value blocks =
      unflatten(resize(windows, last, overlaps * step), last, {overlaps, step});

  Shape domain = splice(blocks, axis, 1, ceilDiv(start + length, step));
  Value window =
      tabulate(domain, [&](Sizes at) { return at[axis] - at[last]; });
  Picks picks{domain, {window}, {axis}, getOtherAxes(axis, last + 2)};
  Value sums =
      reduce("sum", read(blocks, picks), last, false, getElementType(windows));

  auto order = llvm::to_vector(llvm::seq(last));
  order.insert(order.begin() + axis + 1, last);
  return cut(flatten(permute(sums, order), axis, axis + 1), axis, start,
             length);
}

/// How a kernel slides over an image, for the height and the width.
struct FunctionBuilder::Sliding {
  /// From a window's first element to its last.
  Shape spans;
  /// How many windows fit.
  Shape counts;
};

FunctionBuilder::Sliding FunctionBuilder::slide(Sizes image, Sizes kernel,
                                                Sizes dilation, Sizes padding,
                                                Sizes stride) {
  for (Sizes sizes : {image, kernel, dilation, padding, stride})
    if (sizes.size() != 2)
      refuse("expected a height and a width, not " + toString(sizes));
  Sliding sliding;
  for (int i : {0, 1}) {
    requireAtLeast(image[i], 1, "the image's size");
    requireAtLeast(kernel[i], 1, "the kernel's size");
    requireAtLeast(dilation[i], 1, "the dilation");
    requireAtLeast(padding[i], 0, "the padding");
    requireAtLeast(stride[i], 1, "the stride");
    SizeExpr span = (kernel[i] - 1) * dilation[i] + 1;
    SizeExpr padded = image[i] + 2 * padding[i];
    require(Predicate::lessEqual(span, padded),
            "a window of size " + span.str() + " to fit the padded size " +
                padded.str());
    sliding.spans.push_back(span);
    sliding.counts.push_back(floorDiv(padded - span, stride[i]) + 1);
  }
  return sliding;
}

Value FunctionBuilder::im2col(Value x, Sizes kernel, Sizes dilation,
                              Sizes padding, Sizes stride) {
  requireFilled(x, 4);
  Sliding sliding =
      slide(getShape(x).take_back(2), kernel, dilation, padding, stride);
  int64_t height = getRank(x) - 2;
  x = padConstant(x, {padding[1], padding[1], padding[0], padding[0]}, size(0));
  for (int i : {0, 1}) {
    x = unfold(x, height + i, sliding.spans[i], stride[i]);
    x = slice(x, -1, std::nullopt, std::nullopt, dilation[i]);
  }
  // The kernel's axes join the channels, and the windows' axes each other.
  auto order = llvm::to_vector(llvm::seq(height));
  order.append({height + 2, height + 3, height, height + 1});
  return flatten(flatten(permute(x, order), -2, -1), -4, -2);
}

/// Each pixel gathers from the windows that cover it, so the order of the sum
/// is fixed. On each axis, `pixel + padding == window*stride + tap*dilation`. A
/// window or tap that does not exist is out of range, and so reads as zero.
Value FunctionBuilder::col2im(Value x, Sizes image, Sizes kernel,
                              Sizes dilation, Sizes padding, Sizes stride) {
  requireFilled(x, 3);
  Sliding sliding = slide(image, kernel, dilation, padding, stride);
  int64_t height = getRank(x) - 1;
  x = unflatten(x, -1, sliding.counts);
  x = unflatten(x, height - 1, {-1, kernel[0], kernel[1]});

  // Without dilation only every stride-th tap can match, so fewer are tried.
  Shape domain(image);
  for (int i : {0, 1})
    domain.push_back(dilation[i] == 1 ? ceilDiv(kernel[i], stride[i])
                                      : kernel[i]);
  Values taps, windows;
  for (int i : {0, 1}) {
    auto getTap = [&](Sizes at) {
      return dilation[i] == 1
                 ? mod(at[i] + padding[i], stride[i]) + at[2 + i] * stride[i]
                 : at[2 + i];
    };
    auto getStart = [&](Sizes at) {
      return at[i] + padding[i] - getTap(at) * dilation[i];
    };
    taps.push_back(tabulate(domain, getTap));
    Operand window(*this, tabulate(domain, [&](Sizes at) {
      return dilation[i] == 1
                 ? floorDiv(at[i] + padding[i], stride[i]) - at[2 + i]
                 : floorDiv(getStart(at), stride[i]);
    }));
    if (dilation[i] != 1 && stride[i] != 1) {
      Operand phase(*this, tabulate(domain, [&](Sizes at) {
        return mod(getStart(at), stride[i]);
      }));
      window = window.where(phase.equals(0), -1);
    }
    windows.push_back(window);
  }
  Picks picks{splice(x, height, 4, domain),
              {taps[0], taps[1], windows[0], windows[1]},
              llvm::to_vector(llvm::seq(height, height + 4)),
              llvm::to_vector(llvm::seq(height))};
  return reduce("sum", read(x, picks), {-2, -1}, false, getElementType(x));
}
