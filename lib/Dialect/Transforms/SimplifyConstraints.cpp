//===- SimplifyConstraints.cpp - The fewest checks for a call -------------===//

#include "argand/Dialect/IR/Ops.h"
#include "argand/Dialect/Transforms/Passes.h"
#include "argand/Shape/Solver.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_SIMPLIFYCONSTRAINTSPASS
#include "argand/Dialect/Transforms/Passes.h.inc"
} // namespace argand

namespace {
/// The constraints that a call can check at one time: at its start, or once an
/// `argand.bind` has given a value that was not an argument.
using Stage = SmallVector<RequireOp>;

class Simplifier {
public:
  explicit Simplifier(func::FuncOp function) : body(function.front()) {
    for (Type type : function.getArgumentTypes())
      walkSizes(type, [&](const Atom &atom) {
        if (atom.isSymbol())
          order.push_back(atom);
      });
    for (BindOp bind : body.getOps<BindOp>()) {
      order.push_back(bind.getSymbol().getTerms()[0].factors[0]);
      if (!isScalarArgument(bind.getValue()))
        stages.emplace_back();
      binders[order.back()] = {
          bind, isScalarArgument(bind.getValue()) ? 0 : stages.size() - 1};
    }
    for (RequireOp op : body.getOps<RequireOp>()) {
      size_t stage = 0;
      forEachBinder(op.getCondition(), [&](const Binder &binder) {
        stage = std::max(stage, binder.stage);
      });
      stages[stage].push_back(op);
    }
  }

  /// Kernels that run between two stages rely on the first, so each is solved
  /// with those before it but not those after.
  LogicalResult run() {
    for (Stage &stage : stages) {
      if (stage.empty())
        continue;
      for (RequireOp op : stage) {
        guards.push_back(Guard::get(op.getCondition()));
        sources.push_back(op.getLoc());
      }
      Solution solution = solve(guards, order);
      if (!solution.conflict.empty())
        return report(solution.conflict);
      for (RequireOp op : stage)
        op.erase();
      write(solution);
    }
    return success();
  }

private:
  struct Binder {
    Operation *op;
    size_t stage;
  };

  void forEachBinder(const Predicate &condition,
                     function_ref<void(const Binder &)> visit) const {
    condition.walk([&](const Atom &atom) {
      if (auto found = binders.find(atom); found != binders.end())
        visit(found->second);
    });
  }

  LogicalResult report(ArrayRef<unsigned> conflict) const {
    InFlightDiagnostic error =
        emitError(sources[conflict.back()], "no size meets the constraints");
    for (unsigned guard : conflict)
      error.attachNote(sources[guard])
          << "this needs " << guards[guard].condition.str();
    return error;
  }

  /// Adds the rules that are new, each as early as its symbols allow. They keep
  /// the program's order, so that a call is told of the first line that it
  /// breaks.
  void write(const Solution &solution) {
    std::multimap<unsigned, Predicate> rules;
    for (const Solution::Constraint &constraint : solution.constraints)
      for (const Rule &rule : constraint.rules)
        rules.emplace(rule.source, rule.condition);
    for (const auto &[source, condition] : rules) {
      if (!written
               .insert(PredicateAttr::get(body.getParent()->getContext(),
                                          condition))
               .second)
        continue;
      Operation *next = &body.front();
      forEachBinder(condition, [&](const Binder &binder) {
        if (!binder.op->isBeforeInBlock(next))
          next = binder.op->getNextNode();
      });
      while (isa<RequireOp>(next))
        next = next->getNextNode();
      OpBuilder builder(next);
      RequireOp::create(builder, sources[source], condition);
    }
  }

  Block &body;
  std::vector<Atom> order;
  std::map<Atom, Binder> binders;
  SmallVector<Stage, 1> stages = {Stage()};
  std::vector<Guard> guards;
  SmallVector<Location> sources;
  DenseSet<Attribute> written;
};

struct SimplifyConstraintsPass
    : argand::impl::SimplifyConstraintsPassBase<SimplifyConstraintsPass> {
  void runOnOperation() override {
    if (!getOperation().isExternal() &&
        failed(Simplifier(getOperation()).run()))
      signalPassFailure();
  }
};
} // namespace
