//===- OverflowChecks.cpp - Refusing sizes at which an index wraps --------===//

#include "OverflowChecks.h"

#include "Sources.h"

using namespace argand;
using namespace mlir;

void OverflowChecks::add(KernelOp kernel, const Substitution &values) {
  kernel.walk([&](Operation *op) {
    auto check = [&](const SizeExpr &index) {
      add(index, values, op->getLoc());
    };
    if (auto position = dyn_cast<PositionOp>(op))
      check(position.getValue());
    else if (auto load = dyn_cast<LoadOp>(op))
      llvm::for_each(load.getIndex(), check);
    else if (auto branch = dyn_cast<BranchOp>(op))
      branch.getCondition().walkSizes(check);
  });
}

void OverflowChecks::add(const SizeExpr &index, const Substitution &values,
                         Location location) {
  SizeExpr fixed;
  for (const Term &term : index.getTerms()) {
    bool isFixed = true;
    SizeExpr(term).walk([&](const Atom &atom) {
      isFixed &= atom.isSymbol()
                     ? values.contains(std::string_view(atom.getName()))
                     : !atom.isDivision() || atom.getRhs().getConstant();
    });
    if (isFixed) {
      fixed = fixed + SizeExpr(term).substitute(values);
      continue;
    }
    for (const Atom &atom : term.factors)
      for (const SizeExpr &operand : {atom.getLhs(), atom.getRhs()})
        add(operand, values, location);
  }
  std::optional<Atom> alone = fixed.getAtom();
  if (fixed.getConstant() || (alone && alone->isSymbol()) ||
      !tried.insert(fixed).second)
    return;
  runtime::Formula rule = sizes.getFormula(fixed);
  rule.value = sizes.getNode(SizeWriter::Opcode::Equal, rule.value, rule.value);
  rule.text = "abs(" + rule.text + ") < 2**63";
  plan.constraints.push_back(
      {rule, describe(location), sizes.getReads(rule.value)});
}
