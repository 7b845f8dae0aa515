//===- LibraryOps.cpp - Transforms, products and solves -------------------===//

#include "Rules.h"

#include <set>

using namespace argand;
using namespace mlir;

using OptionalLocation = std::optional<Location>;

/// The type that an operand stands for: a complex one, if it holds pairs.
static FailureOr<SizedTensorType> getMeant(OptionalLocation location,
                                           Value operand, bool isPairs) {
  if (failed(expectTensors(location, operand.getType())))
    return failure();
  SizedTensorType type = getTensorType(operand);
  if (isPairs && !type.holdsPairs())
    return emitOptionalError(
        location, "'pairs' needs floats with a last axis of size 2, not ",
        type);
  if (isPairs)
    type = SizedTensorType::get(type.getShape().drop_back(),
                                ComplexType::get(type.getElementType()));
  if (type.isComplex() && type.getScalarType().isF16())
    return emitOptionalError(location, "no library takes complex<f16>");
  return type;
}

/// The same, for an op that takes no 16-bit floats and needs `rank` axes.
static FailureOr<SizedTensorType>
getWide(OptionalLocation location, Value operand, bool isPairs, size_t rank) {
  FailureOr<SizedTensorType> type = getMeant(location, operand, isPairs);
  if (failed(type))
    return failure();
  if (!isa<Float32Type, Float64Type>(type->getScalarType()) ||
      type->getRank() < rank)
    return emitOptionalError(location, "expected at least ", rank,
                             " axes and parts of f32 or f64, not ", *type);
  return type;
}

/// Appends the type that stands for a tensor.
static LogicalResult appendResult(OptionalLocation location, Shape shape,
                                  Type element, bool isPairs,
                                  SmallVectorImpl<Type> &types) {
  if (isPairs && isa<ComplexType>(element)) {
    shape.push_back(2);
    element = getPartType(element);
  }
  return appendTensorType(location, shape, element, types);
}

static LogicalResult checkSameElements(OptionalLocation location,
                                       SizedTensorType a, SizedTensorType b) {
  if (a.getElementType() == b.getElementType())
    return success();
  return emitOptionalError(location, "the operands hold ", a.getElementType(),
                           " and ", b.getElementType(),
                           "; give them one type with 'argand.convert'");
}

//===----------------------------------------------------------------------===//
// contract
//===----------------------------------------------------------------------===//

static bool areLabels(ArrayRef<int64_t> labels) {
  std::set<int64_t> distinct(labels.begin(), labels.end());
  return distinct.size() == labels.size() &&
         (labels.empty() || *distinct.begin() >= 0);
}

LogicalResult ContractOp::inferReturnTypes(MLIRContext *,
                                           OptionalLocation location,
                                           Adaptor op,
                                           SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, op.getOperands())))
    return failure();
  SizedTensorType lhs = getTensorType(op.getLhs()),
                  rhs = getTensorType(op.getRhs());
  if (failed(checkSameElements(location, lhs, rhs)))
    return failure();

  std::map<int64_t, SizeExpr> sizes;
  for (auto [type, own, others] :
       {std::tuple(lhs, op.getLhsLabels(), op.getRhsLabels()),
        std::tuple(rhs, op.getRhsLabels(), op.getLhsLabels())}) {
    if (own.size() != type.getRank() || !areLabels(own))
      return emitOptionalError(location, "each axis of ", type,
                               " needs a label of its own");
    for (auto [label, size] : llvm::zip_equal(own, type.getShape())) {
      const SizeExpr &known = sizes.emplace(label, size).first->second;
      if (known != size)
        return emitOptionalError(location, "label ", label, " has the sizes ",
                                 known.str(), " and ", size.str());
      if (!llvm::is_contained(others, label) &&
          !llvm::is_contained(op.getLabels(), label))
        return emitOptionalError(location, "label ", label,
                                 " is summed over, so both operands need it");
    }
  }
  Shape shape;
  for (int64_t label : op.getLabels())
    if (auto found = sizes.find(label); found != sizes.end())
      shape.push_back(found->second);
  if (shape.size() != op.getLabels().size() || !areLabels(op.getLabels()))
    return emitOptionalError(
        location, "the result needs distinct labels, each from an operand");
  return appendTensorType(location, shape, lhs.getElementType(), types);
}

//===----------------------------------------------------------------------===//
// fft
//===----------------------------------------------------------------------===//

LogicalResult FFTOp::inferReturnTypes(MLIRContext *, OptionalLocation location,
                                      Adaptor op,
                                      SmallVectorImpl<Type> &types) {
  Shape lengths = op.getLengths();
  if (lengths.empty() || lengths.size() > 3)
    return emitOptionalError(location, "expected one to three lengths");
  if (op.getDivisor() && op.getPairs())
    return emitOptionalError(location, "a transform on pairs cannot divide");
  bool takesReal = op.getKind() == Transform::RealForward;
  bool givesReal = op.getKind() == Transform::RealInverse;
  FailureOr<SizedTensorType> source = getWide(
      location, op.getSource(), op.getPairs() && !takesReal, lengths.size());
  if (failed(source))
    return failure();
  if (source->isComplex() == takesReal)
    return emitOptionalError(location, "'", stringifyEnum(op.getKind()),
                             "' cannot take ", *source);

  Shape half = lengths;
  half.back() = floorDiv(half.back(), 2) + 1;
  ArrayRef<SizeExpr> taken = givesReal ? half : lengths;
  if (source->getShape().take_back(taken.size()) != taken)
    return emitOptionalError(location, "the shape ",
                             toString(source->getShape()), " must end in ",
                             toString(taken));
  Shape shape(source->getShape().drop_back(taken.size()));
  shape.append(takesReal ? half : lengths);
  Type part = source->getScalarType();
  return appendResult(location, shape,
                      givesReal ? part : ComplexType::get(part), op.getPairs(),
                      types);
}

SmallVector<Condition> FFTOp::getConditions() {
  return llvm::map_to_vector(getLengths(), [](const SizeExpr &length) {
    return Condition{Predicate::less(0, length),
                     "the length " + length.str() + " to be at least 1"};
  });
}

//===----------------------------------------------------------------------===//
// matmul
//===----------------------------------------------------------------------===//

static FailureOr<ProductShape> findProductShape(OptionalLocation location,
                                                MatmulOp::Adaptor op) {
  FailureOr<SizedTensorType> lhs =
      getMeant(location, op.getLhs(), op.getPairs());
  if (failed(lhs))
    return failure();
  FailureOr<SizedTensorType> rhs =
      getMeant(location, op.getRhs(), op.getPairs());
  if (failed(rhs) || failed(checkSameElements(location, *lhs, *rhs)))
    return failure();
  if (op.getLhsShared() && op.getRhsShared())
    return emitOptionalError(location, "only one operand can be shared");

  // Of one operand: its batch, its depth, and the rest as the rows.
  auto split = [&](SizedTensorType type, bool isShared,
                   bool endsInDepth) -> std::optional<ProductShape> {
    ArrayRef<SizeExpr> shape = type.getShape();
    size_t batch = isShared ? 0 : op.getBatch(), depth = op.getDepth();
    if (batch > shape.size() || depth > shape.size() - batch)
      return std::nullopt;
    ArrayRef<SizeExpr> matrix = shape.drop_front(batch);
    return ProductShape{
        Shape(shape.take_front(batch)),
        Shape(endsInDepth ? matrix.drop_back(depth) : matrix.drop_front(depth)),
        Shape(endsInDepth ? matrix.take_back(depth)
                          : matrix.take_front(depth))};
  };
  std::optional<ProductShape> a =
      split(*lhs, op.getLhsShared(), op.getLhsForm() == FactorForm::Plain);
  std::optional<ProductShape> b =
      split(*rhs, op.getRhsShared(), op.getRhsForm() != FactorForm::Plain);
  if (!a || !b || a->depth != b->depth ||
      (!op.getLhsShared() && !op.getRhsShared() && a->batch != b->batch))
    return emitOptionalError(location, "the shapes ", toString(lhs->getShape()),
                             " and ", toString(rhs->getShape()),
                             " do not agree on the batch and the depth");
  return ProductShape{op.getLhsShared() ? b->batch : a->batch, a->rows,
                      a->depth, b->rows};
}

ProductShape MatmulOp::getProductShape() {
  return findProductShape(std::nullopt, *this).value_or(ProductShape());
}

LogicalResult MatmulOp::inferReturnTypes(MLIRContext *,
                                         OptionalLocation location, Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  FailureOr<ProductShape> sizes = findProductShape(location, op);
  if (failed(sizes))
    return failure();
  Shape shape = sizes->batch;
  shape.append(sizes->rows);
  shape.append(sizes->columns);
  shape.append(op.getPairs(), 2);
  return appendTensorType(location, shape,
                          getTensorType(op.getLhs()).getElementType(), types);
}

//===----------------------------------------------------------------------===//
// solve, cholesky
//===----------------------------------------------------------------------===//

/// Appends the type of `rows`, and that of a status for each matrix.
static LogicalResult inferFactoring(OptionalLocation location, Value matrices,
                                    Value rows, bool isPairs,
                                    SmallVectorImpl<Type> &types) {
  FailureOr<SizedTensorType> a = getWide(location, matrices, isPairs, 2);
  if (failed(a))
    return failure();
  FailureOr<SizedTensorType> b = getWide(location, rows, isPairs, 2);
  if (failed(b) || failed(checkSameElements(location, *a, *b)))
    return failure();
  ArrayRef<SizeExpr> shape = a->getShape(), batch = shape.drop_back(2);
  if (!llvm::all_equal(shape.take_back(2)))
    return emitOptionalError(location, "expected square matrices, not ",
                             toString(shape));
  if (b->getShape().drop_back(2) != batch ||
      b->getShape().back() != shape.back())
    return emitOptionalError(location, "the rows ", toString(b->getShape()),
                             " do not suit the matrices ", toString(shape));
  types.push_back(rows.getType());
  return appendTensorType(location, batch,
                          IntegerType::get(rows.getContext(), 32), types);
}

LogicalResult SolveOp::inferReturnTypes(MLIRContext *,
                                        OptionalLocation location, Adaptor op,
                                        SmallVectorImpl<Type> &types) {
  return inferFactoring(location, op.getMatrices(), op.getRows(), op.getPairs(),
                        types);
}

LogicalResult CholeskyOp::inferReturnTypes(MLIRContext *,
                                           OptionalLocation location,
                                           Adaptor op,
                                           SmallVectorImpl<Type> &types) {
  return inferFactoring(location, op.getMatrices(), op.getMatrices(),
                        op.getPairs(), types);
}

//===----------------------------------------------------------------------===//
// external
//===----------------------------------------------------------------------===//

LogicalResult ExternalOp::verify() {
  if (!llvm::isUInt<32>(getNumber()))
    return emitOpError("needs a number that fits 32 bits, unsigned");
  auto types = llvm::to_vector(getOperandTypes());
  llvm::append_range(types, getResultTypes());
  for (int64_t position : getPairs())
    if (position < 0 || position >= std::ssize(types) ||
        !cast<SizedTensorType>(types[position]).holdsPairs())
      return emitOpError("lists ")
             << position << ", which is no tensor that could hold pairs";
  return success();
}
