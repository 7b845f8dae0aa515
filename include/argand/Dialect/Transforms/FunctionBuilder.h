//===- FunctionBuilder.h - Building functions by PyTorch's rules ----------===//
//
// The dialect's ops are strict: one precision, equal sizes, axes from zero. A
// front end is looser. This builder bridges the two: it converts operands,
// resolves negative axes and a size of -1, joins sizes that must be equal with
// a cast, and records as constraints whatever it cannot prove. The result types
// come from the ops' own size rules.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_DIALECT_TRANSFORMS_FUNCTIONBUILDER_H
#define ARGAND_DIALECT_TRANSFORMS_FUNCTIONBUILDER_H

#include "argand/Dialect/IR/Ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace argand {

struct Refusal {
  enum class Kind : uint8_t { Shape, Unsupported };
  Kind kind;
  std::string message;
};

/// A method that refuses returns null, and `takeRefusal` then tells why. Values
/// from the caller must not be null.
class FunctionBuilder {
public:
  using Value = mlir::Value;
  using Type = mlir::Type;

  FunctionBuilder(mlir::MLIRContext *context, llvm::StringRef name);

  std::optional<Refusal> takeRefusal() { return std::exchange(refusal, {}); }
  void setLocation(mlir::Location location) { builder.setLoc(location); }
  const Facts &getFacts() const { return facts; }

  Value addArgument(llvm::StringRef name, llvm::ArrayRef<SizeExpr> shape,
                    Type elementType);
  /// `need` completes "the program needs ...".
  bool require(const Predicate &condition, const llvm::Twine &need);
  mlir::OwningOpRef<mlir::ModuleOp> finish(mlir::ValueRange results);

  /// From one number, or the two parts of a complex one.
  Value constant(llvm::ArrayRef<mlir::Attribute> parts, Type elementType);
  Value size(const SizeExpr &size);
  Value arange(const SizeExpr &start, const SizeExpr &end, int64_t step,
               Type elementType);
  Value arange(double start, double end, double step, Type elementType);

  Value convert(Value x, Type elementType);
  /// `name` is an op's mnemonic, and `elementType` the result's.
  Value elementwise(llvm::StringRef name, mlir::ValueRange operands,
                    Type elementType);
  Value reduce(llvm::StringRef name, Value x, llvm::ArrayRef<int64_t> axes,
               bool keepAxes, Type elementType);

  /// One size may be -1.
  Value reshape(Value x, Shape shape);
  Value flatten(Value x, int64_t first, int64_t last);
  Value unflatten(Value x, int64_t axis, Shape sizes);
  Value unsqueeze(Value x, int64_t axis);
  Value squeeze(Value x, llvm::ArrayRef<int64_t> axes);
  /// A size of -1 keeps the axis as it is.
  Value expand(Value x, Shape shape);
  Value permute(Value x, llvm::ArrayRef<int64_t> axes);
  /// The bounds wrap and clamp as in Python.
  Value slice(Value x, int64_t axis, const std::optional<SizeExpr> &start,
              const std::optional<SizeExpr> &end, int64_t step);
  Value select(Value x, int64_t axis, const SizeExpr &index);
  Value concat(mlir::ValueRange pieces, int64_t axis, Type elementType);
  Value viewAsReal(Value x);
  Value viewAsComplex(Value x);

private:
  Value refuse(Refusal::Kind kind, const llvm::Twine &message);
  /// Infers the op's type if it can, verifies it, and requires its conditions.
  Value admit(mlir::Operation *op, Refusal::Kind kind = Refusal::Kind::Shape);
  /// Builds an op that infers its type.
  template <typename Op, typename... Args>
  Value infer(Args &&...args) {
    return admit(Op::create(builder, builder.getNoneType(),
                            std::forward<Args>(args)...));
  }
  /// Builds a view with the given shape, unless `x` has it or is null.
  template <typename Op>
  Value retype(Value x, llvm::ArrayRef<SizeExpr> shape) {
    if (!x || getShape(x) == shape)
      return x;
    Type type = getType(shape, getTensorType(x).getElementType());
    return type ? admit(Op::create(builder, type, x)) : Value();
  }
  Type getType(llvm::ArrayRef<SizeExpr> shape, Type elementType);

  std::optional<size_t> resolveAxis(int64_t axis, size_t rank);
  /// Sorted. A tensor with no axes accepts axis 0, which names nothing.
  std::optional<llvm::SmallVector<int64_t>>
  resolveAxes(llvm::ArrayRef<int64_t> axes, size_t rank);
  bool resolveWildcard(Shape &shape, const SizeExpr &count);
  /// Counts a negative position from the end.
  SizeExpr wrap(const SizeExpr &position, const SizeExpr &size);
  /// Casts `x` so that it broadcasts to `shape`.
  Value align(Value x, llvm::ArrayRef<SizeExpr> shape);

  mlir::ImplicitLocOpBuilder builder;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  Facts facts;
  std::optional<Refusal> refusal;
};

} // namespace argand

#endif // ARGAND_DIALECT_TRANSFORMS_FUNCTIONBUILDER_H
