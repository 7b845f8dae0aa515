//===- Products.cpp - Sums of products, and attention ---------------------===//
//
// Every product is a chain of `argand.contract`. Operands keep their shapes and
// their order of axes, since a BLAS can often read them as they are.
//
//===----------------------------------------------------------------------===//

#include "Operand.h"
#include "Precision.h"

#include <limits>

using namespace argand;
using namespace mlir;

using Labels = SmallVector<int64_t>;

/// What a dynamic size counts as when products are put in order.
static constexpr int64_t typicalSize = 256;

namespace {
struct Factor {
  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  int64_t getAxis(int64_t label) const {
    return llvm::find(labels, label) - labels.begin();
  }

  Value tensor;
  Labels labels;
};
} // namespace

/// The labels of either, each once.
static Labels unite(const Labels &a, const Labels &b) {
  Labels all = a;
  llvm::copy_if(b, std::back_inserter(all),
                [&](int64_t label) { return !llvm::is_contained(a, label); });
  return all;
}

class FunctionBuilder::Einsum {
public:
  Einsum(FunctionBuilder &owner, Axes kept) : owner(owner), kept(kept) {}

  void add(Value tensor, Axes labels) {
    Factor factor{tensor, Labels(labels)};
    takeDiagonals(factor);
    for (auto [label, size] :
         llvm::zip_equal(factor.labels, getShape(factor.tensor))) {
      SizeExpr &joined = sizes.emplace(label, 1).first->second;
      joined = owner.joinShapes(joined, size).front();
    }
    factors.push_back(factor);
  }

  Value build(bool broadcasts) {
    for (auto [axis, label] : llvm::enumerate(kept))
      if (!sizes.contains(label) ||
          llvm::is_contained(kept.take_front(axis), label))
        refuse("the result needs distinct labels, each from an operand");
    for (Factor &factor : factors)
      fit(factor, broadcasts);
    for (Factor &factor : factors)
      sumOwnLabels(factor);
    while (factors.size() > 1)
      multiplyCheapestPair();

    const Factor &last = factors.front();
    if (Axes(last.labels) == kept)
      return last.tensor;
    return owner.permute(last.tensor,
                         llvm::map_to_vector(kept, [&](int64_t label) {
                           return last.getAxis(label);
                         }));
  }

private:
  Shape getSizes(Axes labels) const {
    return Shape(llvm::map_range(
        labels, [&](int64_t label) { return sizes.at(label); }));
  }

  void takeDiagonals(Factor &factor) {
    Labels &labels = factor.labels;
    for (int64_t axis = 0; axis < std::ssize(labels); ++axis) {
      int64_t label = labels[axis], first = factor.getAxis(label);
      if (first == axis)
        continue;
      Value x = factor.tensor;
      x = owner.retype<CastOp>(x, splice(x, axis, 1, getShape(x)[first]));
      factor.tensor = owner.diagonal(x, 0, first, axis);
      labels.erase(labels.begin() + axis);
      labels.erase(labels.begin() + first);
      labels.push_back(label);
      return takeDiagonals(factor);
    }
  }

  /// Gives each axis its label's size. One that is broadcast is dropped.
  void fit(Factor &factor, bool broadcasts) {
    Shape shape = getSizes(factor.labels);
    Value x = broadcasts ? owner.align(factor.tensor, shape)
                         : owner.retype<CastOp>(factor.tensor, shape);
    Labels labels;
    for (auto [label, size] : llvm::zip_equal(factor.labels, getShape(x)))
      if (size == sizes.at(label))
        labels.push_back(label);
    factor = {owner.retype<ReshapeOp>(x, getSizes(labels)), labels};
  }

  /// Whether a label outlives the product of these factors.
  bool isNeeded(int64_t label, const Factor &a, const Factor &b) const {
    return llvm::is_contained(kept, label) ||
           llvm::any_of(factors, [&](const Factor &other) {
             return &other != &a && &other != &b && other.has(label);
           });
  }

  Labels getNeeded(const Factor &a, const Factor &b) const {
    return llvm::filter_to_vector(
        unite(a.labels, b.labels),
        [&](int64_t label) { return isNeeded(label, a, b); });
  }

  void sumOwnLabels(Factor &factor) {
    SmallVector<int64_t> axes;
    for (int64_t label : factor.labels)
      if (!isNeeded(label, factor, factor))
        axes.push_back(factor.getAxis(label));
    if (!axes.empty())
      factor = {owner.reduce("sum", factor.tensor, axes, false,
                             getElementType(factor.tensor)),
                getNeeded(factor, factor)};
  }

  double estimateCount(Axes labels) const {
    double count = 1;
    for (const SizeExpr &size : getSizes(labels))
      count *= static_cast<double>(size.getConstant().value_or(typicalSize));
    return count;
  }

  /// An outer product comes last, since it makes every later one dearer.
  std::tuple<bool, double, double> getCost(const Factor &a,
                                           const Factor &b) const {
    Labels all = unite(a.labels, b.labels);
    return {all.size() == a.labels.size() + b.labels.size(), estimateCount(all),
            estimateCount(getNeeded(a, b))};
  }

  void multiplyCheapestPair() {
    Factor *a = factors.begin(), *b = a + 1;
    for (Factor *first = factors.begin(); first != factors.end(); ++first)
      for (Factor *second = first + 1; second != factors.end(); ++second)
        if (getCost(*first, *second) < getCost(*a, *b)) {
          a = first;
          b = second;
        }

    Labels labels(kept);
    if (factors.size() > 2) {
      // The batch goes first, as a BLAS would have it.
      Labels needed = getNeeded(*a, *b);
      labels =
          unite(llvm::filter_to_vector(needed,
                                       [&](int64_t label) {
                                         return a->has(label) && b->has(label);
                                       }),
                needed);
    }
    *a = {owner.infer<ContractOp>(a->tensor, b->tensor, a->labels, b->labels,
                                  labels),
          labels};
    factors.erase(b);
  }

  FunctionBuilder &owner;
  Axes kept;
  SmallVector<Factor> factors;
  std::map<int64_t, SizeExpr> sizes;
};

Value FunctionBuilder::einsum(ValueRange operands, Axes labels, Axes kept,
                              bool broadcasts, Type elementType) {
  int64_t axes = 0;
  for (Value operand : operands)
    axes += getRank(operand);
  if (operands.empty() || axes != std::ssize(labels))
    refuse("a product needs an operand, and a label for each axis");

  Type number = getNumberType(elementType);
  Einsum einsum(*this, kept);
  for (Value operand : operands) {
    einsum.add(convert(operand, number), labels.take_front(getRank(operand)));
    labels = labels.drop_front(getRank(operand));
  }
  return convert(einsum.build(broadcasts), elementType);
}

//===----------------------------------------------------------------------===//
// Matrices
//===----------------------------------------------------------------------===//

namespace {
/// The labels of a product of matrices. Those of the batch come after them.
enum : uint8_t { Row, Depth, Column, Group, Batch };
} // namespace

/// For a tensor whose axes are a batch, and then `last`.
static Labels labelMatrices(int64_t rank, ArrayRef<int64_t> last) {
  Labels labels;
  for (int64_t left = rank - std::ssize(last); left > 0; --left)
    labels.push_back(Batch + left);
  llvm::append_range(labels, last);
  return labels;
}

Value FunctionBuilder::makeSquare(Value x) {
  if (getRank(x) < 2)
    refuse("a matrix needs at least two axes");
  Sizes sides = getShape(x).take_back(2);
  SizeExpr side = joinShapes(sides[0], sides[1]).front();
  return retype<CastOp>(x, splice(x, getRank(x) - 2, 2, {side, side}));
}

Value FunctionBuilder::transposeMatrices(Value x) {
  return permute(x, putMatrixLast(getRank(x), -1, -2));
}

Value FunctionBuilder::matmul(Value a, Value b) {
  if (getRank(a) == 0 || getRank(b) == 0)
    refuse("a product of matrices needs operands with at least one axis");
  bool hasRows = getRank(a) > 1, hasColumns = getRank(b) > 1;
  SizeExpr left = getShape(a).back(), right = getShape(b).take_back(2).front();
  require(Predicate::equal(left, right),
          "the sizes " + left.str() + " and " + right.str() + " to be equal");

  Labels labels =
      labelMatrices(getRank(a), Axes({Row, Depth}).drop_front(!hasRows));
  labels.append(
      labelMatrices(getRank(b), Axes({Depth, Column}).drop_back(!hasColumns)));
  Labels kept = labelMatrices(std::max(getRank(a), getRank(b)) - 2, {});
  kept.append(hasRows, Row);
  kept.append(hasColumns, Column);
  return einsum({a, b}, labels, kept, true, getElementType(a));
}

Value FunctionBuilder::multiplyGroups(Value a, Value b) {
  if (getRank(a) < 3 || getRank(b) < 3)
    refuse("grouped heads need at least three axes");
  Sizes left = getShape(a).take_back(3), right = getShape(b).take_back(3);
  if (facts.proves(Predicate::equal(left[0], right[0])))
    return matmul(a, b);
  require(Predicate::equal(left[2], right[1]), "the sizes " + left[2].str() +
                                                   " and " + right[1].str() +
                                                   " to be equal");
  a = unflatten(a, -3, {right[0], floorDiv(left[0], atLeast(right[0], 1))});

  Labels labels = labelMatrices(getRank(a), {Group, Row, Depth});
  labels.append(labelMatrices(getRank(b), {Depth, Column}));
  int64_t rank = std::max(getRank(a), getRank(b) + 1);
  Value groups =
      einsum({a, b}, labels, labelMatrices(rank, {Group, Row, Column}), true,
             getElementType(a));
  return retype<ReshapeOp>(groups, splice(groups, rank - 4, 2, left[0]));
}

Value FunctionBuilder::matrixPower(Value x, uint64_t exponent) {
  x = makeSquare(x);
  Sizes shape = getShape(x);
  if (exponent == 0)
    return expand(eye(shape.back(), shape.back(), getElementType(x)), shape);
  if (exponent == 1)
    return x;
  Value even = matrixPower(matmul(x, x), exponent / 2);
  return exponent % 2 == 0 ? even : matmul(even, x);
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

FunctionBuilder::Values
FunctionBuilder::attention(Value query, Value key, Value value,
                           std::optional<Value> mask, bool isCausal,
                           std::optional<Value> scale, bool groupsHeads) {
  if (!isa<FloatType>(getElementType(query)))
    unsupported("attention takes only real floats");
  if (std::min({getRank(query), getRank(key), getRank(value)}) < 2)
    refuse("attention needs operands with at least two axes");
  // Rounding a score to 16 bits would change its weight by far more than an
  // ulp.
  Type working = getWorkingType(getElementType(query));
  auto multiply = [&](Value a, Value b) {
    a = convert(a, working);
    return Operand(*this, groupsHeads ? multiplyGroups(a, b) : matmul(a, b));
  };
  auto real = [&](Value x) { return Operand(*this, convert(x, working)); };
  constexpr double hidden = -std::numeric_limits<double>::infinity();

  if (!scale)
    scale = real(size(atLeast(getShape(query).back(), 1))).apply("rsqrt");
  Operand scores = multiply(query, transposeMatrices(real(key))) * real(*scale);
  Sizes shape = getShape(scores);
  if (mask && getElementType(*mask).isInteger(1))
    mask = real(number(0)).where(*mask, hidden);
  if (mask)
    scores = scores + expand(*mask, shape);
  if (isCausal) {
    Value everywhere = fill(shape.take_back(2), 1, builder.getI1Type());
    scores = scores.where(triangle(everywhere, 0, false), hidden);
  }

  // The two bounds matter only to a row that is wholly hidden, or empty, and
  // give it the weights 0.
  double lowest =
      APFloat::getLargest(cast<FloatType>(working).getFloatSemantics(), true)
          .convertToDouble();
  Operand peak(*this, reduce("amax", scores, -1, true, working));
  Operand weights = (scores - peak.apply("maximum", lowest)).apply("exp");
  Operand total(*this, reduce("sum", weights, -1, true, working));
  weights = weights * (real(number(1)) / total.apply("maximum", 1));
  Value logarithms =
      real(number(0)).where(total.equals(0), total.apply("log") + peak);
  return {multiply(weights, real(value)), weights, select(logarithms, -1, 0)};
}
