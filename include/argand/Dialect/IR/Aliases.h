//===- Aliases.h - Results that share an argument's memory ----------------===//
//
// A function is pure, so a result that its caller sees as a view of an argument
// is computed like any other. Its attribute `argand.aliases` tells how to get
// the same elements with no copy, by steps that are named after view ops:
//
//   {argument = 0 : i64, steps = [{op = "imag"}, {op = "reshape", shape = ..}]}
//
// Fusion drops such a result, and the function keeps the attribute for it.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_DIALECT_IR_ALIASES_H
#define ARGAND_DIALECT_IR_ALIASES_H

#include "argand/Shape/IndexMap.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace argand {

struct Alias {
  struct Step {
    enum class Kind : uint8_t {
      Reindex,
      Reshape,
      ViewAsReal,
      ViewAsComplex,
      Real,
      Imag,
      Conj,
      Neg,
    };
    /// The kind that is named after the op with this mnemonic.
    static std::optional<Kind> findKind(llvm::StringRef mnemonic);

    /// For each axis of the source, the first position and then how far each
    /// axis of the result moves it. Nothing if `map` is not that regular.
    std::optional<Shape> getCoefficients() const;

    Kind kind = Kind::Reshape;
    /// For a reindex and a reshape.
    Shape shape = {};
    /// For a reindex.
    IndexMap map = {};
  };

  /// Nothing if the attribute has another form.
  static std::optional<Alias> read(mlir::Attribute attribute);
  mlir::Attribute getAttribute(mlir::MLIRContext *context) const;

  unsigned argument = 0;
  llvm::SmallVector<Step, 0> steps = {};
  /// Whether the caller's tensor is to take this layout, as after `x.t_()`.
  bool replaces = false;
};

/// Checks the attribute `argand.aliases` of one of the function's results.
llvm::LogicalResult verifyAlias(mlir::FunctionOpInterface function,
                                mlir::Attribute attribute);

/// Erases the results that are aliases, and notes them on the function.
void detachAliases(mlir::FunctionOpInterface function);

/// What `detachAliases` noted, by position among the caller's results.
llvm::FailureOr<std::map<unsigned, Alias>>
getDetachedAliases(mlir::FunctionOpInterface function);

} // namespace argand

#endif // ARGAND_DIALECT_IR_ALIASES_H
