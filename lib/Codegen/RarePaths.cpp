//===- RarePaths.cpp - Keeping careful formulas off the common path -------===//

#include "RarePaths.h"

#include "argand/Math/Shortcuts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace argand;
using namespace mlir;

static bool isArithmetic(Operation *op) {
  static constexpr StringLiteral dialects[] = {"arith", "math", "vector"};
  return llvm::is_contained(dialects, op->getName().getDialectNamespace()) &&
         op->getNumResults() > 0 && isPure(op);
}

RareOps argand::findRareOps(Block &block) {
  SmallVector<Operation *> ops;
  block.walk([&](Operation *op) { ops.push_back(op); });
  RareOps rare;
  auto isRare = [&](OpOperand &use) {
    return rare.contains(use.getOwner()) ||
           (use.getOperandNumber() == 2 && isShortcut(use.getOwner()));
  };
  for (Operation *op : llvm::reverse(ops))
    if (llvm::all_of(op->getUses(), isRare) && isArithmetic(op))
      rare.insert(op);
  return rare;
}

/// Constants and masks are cheaper to make again than to pass.
static bool isRemade(Operation *op) {
  if (isa<vector::BroadcastOp>(op))
    return matchPattern(op->getOperand(0), m_Constant());
  return isArithmetic(op) &&
         (isa<arith::ConstantOp>(op) ||
          getElementTypeOrSelf(op->getResult(0)).isInteger(1));
}

namespace {
/// A function that computes some values, and what to call it with.
class Outline {
public:
  Outline(ValueRange values, const RareOps &rare, Location location)
      : rare(rare), builder(location.getContext()),
        function(func::FuncOp::create(location, "argand_rare",
                                      builder.getFunctionType({}, {}))) {
    builder.setInsertionPointToEnd(function->addEntryBlock());
    auto results =
        llvm::map_to_vector(values, [&](Value value) { return copy(value); });
    func::ReturnOp::create(builder, location, results);
    function->setType(builder.getFunctionType(ValueRange(arguments).getTypes(),
                                              values.getTypes()));
    function->setPrivate();
    (*function)->setAttr(
        "llvm.linkage",
        LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
    // So that registers are saved around the call, and not in the loop.
    (*function)->setAttr("passthrough", builder.getStrArrayAttr({"cold"}));
  }

private:
  Value copy(Value value) {
    if (Value known = copies.lookupOrNull(value))
      return known;
    Operation *op = value.getDefiningOp();
    if (op && (rare.contains(op) || isRemade(op))) {
      for (Value operand : op->getOperands())
        copy(operand);
      builder.clone(*op, copies)
          ->setDiscardableAttrs(builder.getDictionaryAttr({}));
    } else {
      arguments.push_back(value);
      copies.map(value, function->front().addArgument(value.getType(),
                                                      value.getLoc()));
    }
    return copies.lookup(value);
  }

  const RareOps &rare;
  OpBuilder builder;
  IRMapping copies;

public:
  OwningOpRef<func::FuncOp> function;
  SmallVector<Value> arguments;
};

class Outliner {
public:
  explicit Outliner(Operation *module)
      : body(module->getRegion(0).front()), symbols(module),
        rare(findRareOps(body)) {}

  void run() {
    // The results of one formula stand side by side.
    SmallVector<SmallVector<arith::SelectOp>> groups;
    body.walk([&](arith::SelectOp op) {
      if (!isShortcut(op) || rare.contains(op))
        return;
      if (groups.empty() || !canJoin(groups.back(), op))
        groups.emplace_back();
      groups.back().push_back(op);
    });
    for (ArrayRef<arith::SelectOp> group : groups)
      branch(group);
    for (Operation *op : rare)
      if (op->use_empty())
        op->erase();
  }

private:
  /// Whether one branch, where the op stands, can serve the group too.
  static bool canJoin(ArrayRef<arith::SelectOp> group, arith::SelectOp op) {
    Block *block = op->getBlock();
    auto isLater = [&](Operation *user) {
      return op->isBeforeInBlock(block->findAncestorOpInBlock(*user));
    };
    return llvm::all_of(group, [&](arith::SelectOp member) {
      return member.getCondition() == op.getCondition() &&
             member->getBlock() == block &&
             llvm::all_of(member->getUsers(), isLater);
    });
  }

  func::FuncOp share(OwningOpRef<func::FuncOp> function) {
    for (func::FuncOp other : functions)
      if (OperationEquivalence::isRegionEquivalentTo(
              &other.getBody(), &function->getBody(),
              OperationEquivalence::IgnoreLocations))
        return other;
    functions.push_back(function.release());
    symbols.insert(functions.back());
    return functions.back();
  }

  void branch(ArrayRef<arith::SelectOp> group) {
    SmallVector<Value> cheap, careful;
    for (arith::SelectOp op : group) {
      cheap.push_back(op.getTrueValue());
      careful.push_back(op.getFalseValue());
    }
    arith::SelectOp last = group.back();
    Outline outline(careful, rare, last.getLoc());

    ImplicitLocOpBuilder builder(last.getLoc(), last);
    Value isOrdinary = last.getCondition(), areAll = isOrdinary;
    if (isa<VectorType>(isOrdinary.getType()))
      areAll = vector::ReductionOp::create(builder, vector::CombiningKind::AND,
                                           isOrdinary);
    auto choice =
        scf::IfOp::create(builder, ValueRange(cheap).getTypes(), areAll,
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    builder.setInsertionPointToEnd(choice.thenBlock());
    scf::YieldOp::create(builder, cheap);
    builder.setInsertionPointToEnd(choice.elseBlock());
    auto call = func::CallOp::create(
        builder, share(std::move(outline.function)), outline.arguments);
    for (auto [value, other] : llvm::zip_equal(cheap, call.getResults()))
      value = arith::SelectOp::create(builder, isOrdinary, value, other);
    scf::YieldOp::create(builder, cheap);

    for (auto [op, result] : llvm::zip_equal(group, choice.getResults())) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  }

  Block &body;
  SymbolTable symbols;
  RareOps rare;
  SmallVector<func::FuncOp> functions;
};
} // namespace

void argand::outlineRarePaths(Operation *module) { Outliner(module).run(); }
