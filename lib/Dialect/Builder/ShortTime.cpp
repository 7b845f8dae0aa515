//===- ShortTime.cpp - The short-time Fourier transform, and its inverse --===//

#include "Operand.h"
#include "Precision.h"

using namespace argand;
using namespace mlir;

/// Where the squared windows add up to less, PyTorch does not divide by them.
static constexpr double leastEnvelope = 1e-11;

Value FunctionBuilder::centerWindow(std::optional<Value> window,
                                    const SizeExpr &width, const SizeExpr &n,
                                    Type part) {
  requireAtLeast(width, 1, "the window's length");
  require(Predicate::lessEqual(width, n),
          "a window of length " + width.str() + " to fit n_fft, " + n.str());
  Value weights = window ? convert(conform(*window, width, "the window"),
                                   atPrecision(*window, part))
                         : fill(width, 1, part);
  SizeExpr before = floorDiv(n - width, 2);
  return padConstant(weights, {before, n - width - before}, size(0));
}

Value FunctionBuilder::stft(Value x, const SizeExpr &n, const SizeExpr &hop,
                            const SizeExpr &width, std::optional<Value> window,
                            StringRef padding, bool alignsToWindow,
                            bool oneSided, StringRef divisor,
                            Type elementType) {
  if (getRank(x) != 1 && getRank(x) != 2)
    refuse("a signal needs 1 or 2 axes, not " + Twine(getRank(x)));
  Type part = getWorkingPart(elementType);
  Value weights = centerWindow(window, width, n, part);
  requireAtLeast(hop, 1, "the hop");

  x = convert(x, atPrecision(x, part));
  if (Shape margins(2, floorDiv(n, 2)); padding == "constant") {
    x = padConstant(x, margins, size(0));
  } else if (!padding.empty()) {
    Value padded = pad(prependAxes(x, 2), margins, padding);
    x = getRank(x) == 1 ? select(padded, 0, 0) : padded;
  }
  SizeExpr samples = getShape(x).back();
  require(Predicate::lessEqual(n, samples),
          "a frame of " + n.str() + " samples to fit in " + samples.str());
  if (alignsToWindow) {
    // PyTorch pads both ends alike, which may leave its last frame one short.
    require(Predicate::any({Predicate::equal(mod(n - width, 2), 0),
                            !Predicate::equal(mod(samples - width, hop), 0)}),
            "the last frame to end within the padded signal");
    x = padConstant(x, Shape(2, floorDiv(n - width, 2)), size(0));
  }

  Value frames = unfold(x, -1, n, hop);
  if (window || width != n)
    frames = elementwise(
        "mul", {frames, weights},
        atPrecision(getTensorType(x).isComplex() ? x : weights, part));
  Value spectra =
      fourier(oneSided ? "rfft" : "fft", frames, -1, n, divisor, elementType);
  return transposeMatrices(spectra);
}

Value FunctionBuilder::istft(Value x, const SizeExpr &n, const SizeExpr &hop,
                             const SizeExpr &width, std::optional<Value> window,
                             bool centered, std::optional<bool> oneSided,
                             const OptionalSize &length, StringRef divisor,
                             Type elementType) {
  if (getRank(x) != 2 && getRank(x) != 3)
    refuse("a spectrogram needs 2 or 3 axes, not " + Twine(getRank(x)));
  for (const SizeExpr &size : getShape(x))
    requireAtLeast(size, 1, "each size of the spectrogram");
  Type type = getWorkingType(elementType), part = getPartType(type);
  Operand weights(*this, centerWindow(window, width, n, part));
  requireAtLeast(hop, 1, "the hop");
  require(Predicate::lessEqual(hop, width),
          "the hop, " + hop.str() + ", to be at most the window's length, " +
              width.str());

  // A real signal comes from the first half, whether or not the rest is there.
  bool isReal = type == part;
  x = transposeMatrices(x);
  SizeExpr count = getShape(x).end()[-2], bins = getShape(x).back();
  SmallVector<Predicate> fits;
  if (!oneSided.value_or(false))
    fits.push_back(Predicate::equal(bins, n));
  if (oneSided.value_or(isReal))
    fits.push_back(Predicate::equal(bins, floorDiv(n, 2) + 1));
  require(Predicate::any(fits),
          "the " + bins.str() + " frequencies to suit n_fft, " + n.str());
  if (isReal)
    x = cut(x, getRank(x) - 1, 0, floorDiv(n, 2) + 1);
  Operand frames(*this,
                 fourier(isReal ? "irfft" : "ifft", x, -1, n, divisor, type));

  SizeExpr start = centered ? floorDiv(n, 2) : 0;
  SizeExpr covered = n + hop * (count - 1) - start;
  SizeExpr samples = length.value_or(covered - start);
  requireAtLeast(samples, 1, "the signal's length");
  // PyTorch's slice ends at `-(n / 2)`, and so at 0 for an `n` of 1.
  if (centered && !length)
    requireAtLeast(n, 2, "n_fft");

  Operand signal(*this, overlapAdd(frames * weights, -1, hop, start, samples));
  Operand envelope(*this, overlapAdd(expand(weights * weights, {count, n}), -1,
                                     hop, start, samples));
  // The signal is zero past the last frame, and stays so.
  if (!facts.proves(Predicate::lessEqual(samples, covered))) {
    Operand time(*this, arange(0, samples, 1, builder.getI64Type()));
    envelope = envelope.where(time < covered, 1);
  }
  Operand magnitude(*this, elementwise("abs", Value(envelope), part));
  check((magnitude < leastEnvelope).apply("not"),
        "istft needs windows whose squares add up to more than zero at every "
        "sample");
  return convert(signal / envelope, elementType);
}
