//===- SizeWriter.h - Sizes as the nodes that the runtime evaluates -------===//

#ifndef ARGAND_LIB_COMPILER_SIZEWRITER_H
#define ARGAND_LIB_COMPILER_SIZEWRITER_H

#include "argand/Dialect/IR/Ops.h"
#include "argand/Runtime/Plan.h"

#include <set>

namespace argand {

/// Fills a plan's `sizes` and `symbols`. Equal nodes are shared.
class SizeWriter {
public:
  using SizeId = runtime::SizeId;
  using Opcode = runtime::SizeNode::Op;

  explicit SizeWriter(runtime::Plan &plan) : plan(plan) { getConstant(0); }

  /// Whether every size so far was valid.
  bool isValid() const { return valid; }

  SizeId getNode(Opcode op, int64_t lhs, int64_t rhs = 0, SizeId condition = 0);
  SizeId getConstant(int64_t value) { return getNode(Opcode::Constant, value); }
  SizeId getSize(const SizeExpr &expr);
  SizeId getSize(const Predicate &predicate);
  /// For a tensor of which `isHostValue` holds.
  SizeId getValue(mlir::Value tensor);
  /// How many sizes must have been read from data before the node has a value.
  uint32_t getReads(SizeId id) const { return reads[id]; }

  bool hasSymbol(const Atom &atom) const {
    return symbols.contains(atom.getName());
  }
  /// Fills in the symbol's name, sign and reads.
  void addSymbol(const Atom &atom, runtime::Symbol symbol);
  /// Names a size that is no symbol of the plan, until the name is used again.
  SizeExpr define(llvm::StringRef name, SizeId value) {
    std::string reserved = ("#" + name).str();
    definitions[reserved] = value;
    return SizeExpr::symbol(reserved);
  }

  template <typename T>
  runtime::Formula getFormula(const T &expr) {
    std::set<uint32_t> used;
    expr.walk([&](const Atom &atom) {
      if (atom.isSymbol())
        used.insert(symbols.at(atom.getName()));
    });
    return {getSize(expr), expr.str(), {used.begin(), used.end()}};
  }

private:
  SizeId getSize(const Atom &atom);
  SizeId getScalar(mlir::Operation *op, llvm::ArrayRef<SizeId> operands);

  runtime::Plan &plan;
  std::map<std::tuple<Opcode, int64_t, int64_t, SizeId>, SizeId> nodes;
  std::vector<uint32_t> reads;
  llvm::StringMap<uint32_t> symbols;
  llvm::StringMap<SizeId> definitions;
  /// For tensors with no axes, and the scalars in their maps.
  llvm::DenseMap<mlir::Value, SizeId> values;
  bool valid = true;
};

} // namespace argand

#endif // ARGAND_LIB_COMPILER_SIZEWRITER_H
