//===- Partition.cpp - Which values are stored, and by which kernel -------===//
//
// Ops are visited from the last to the first. By then every use of an op is
// known, as a kernel and a position within it. An op with one use is computed
// right there. One with several, or under a broadcast, is stored if computing
// it again would cost more than writing and reading it; its own operands then
// have one use, in the kernel that stores it.
//
//===----------------------------------------------------------------------===//

#include "Partition.h"

#include "argand/Codegen/Cost.h"

using namespace argand;
using namespace mlir;

/// A broadcast value is small beside its users, so storing it is nearly free.
static constexpr int64_t maxRepeatedCost = 16;
/// About what a trip through memory costs.
static constexpr int64_t maxDuplicatedCost = 64;
static constexpr int64_t foldCost = 1000;
// These bound the size of a kernel.
static constexpr size_t maxUses = 16;
static constexpr int64_t maxCopies = 64;
static constexpr unsigned maxDepth = 512;
static constexpr size_t maxOutputs = 8;
static constexpr unsigned maxIndexWeight = 96;

Shape argand::getReducedSizes(ReduceOp op) {
  return Shape(llvm::map_range(op.getAxes(), [&](int64_t axis) {
    return getShape(op.getInputs()[0])[axis];
  }));
}

Shape argand::getOperandIndex(ReduceOp op, ArrayRef<SizeExpr> kept,
                              ArrayRef<SizeExpr> reduced) {
  Shape index(kept);
  for (auto [axis, position] : llvm::zip_equal(op.getAxes(), reduced))
    index.insert(index.begin() + axis, position);
  return index;
}

std::optional<int64_t> argand::getUnrolledLength(ReduceOp op) {
  std::optional<int64_t> length = product(getReducedSizes(op)).getConstant();
  return length <= 4 ? length : std::nullopt;
}

/// Whether the view gives the same element all along some axis.
static bool isBroadcast(Operation *op) {
  auto reindex = dyn_cast<ReindexOp>(op);
  if (!reindex)
    return false;
  IndexMap map = reindex.getMap();
  return llvm::any_of(
      IndexMap::getLoops(getShape(reindex)), [&](const Loop &axis) {
        return axis.extent != 1 &&
               llvm::none_of(map.results, [&](const SizeExpr &position) {
                 return position.mentions(axis.name);
               });
      });
}

namespace {
struct Use {
  unsigned group;
  Shape index;
  /// The ranges of the loops in `index`.
  std::shared_ptr<const Facts> facts;
  /// Whether each element is needed many times.
  bool repeated = false;
  bool inFold = false;
  /// How often the op's code may be repeated, by unrolling and in branches.
  int64_t copies = 1;
  /// The ops between this one and an output.
  unsigned depth = 0;
};

class Partitioner {
public:
  explicit Partitioner(const Facts &facts) : facts(facts) {}

  Partition run(Block &body) {
    for (Operation &op : body.without_terminator())
      costs[&op] = estimateCost(&op);
    returnOp = body.getTerminator();
    for (OpOperand &result : returnOp->getOpOperands())
      addUse(result.get(),
             addOutput({result.get(), result.getOperandNumber()}, 0));

    for (Operation &op : llvm::reverse(body.without_terminator())) {
      SmallVector<Use> opUses = uses.lookup(&op);
      if (shouldStore(&op, opUses))
        opUses = {store(&op, opUses)};
      for (const Use &use : opUses)
        propagate(&op, use);
    }
    return std::move(partition);
  }

private:
  /// The cost of one element, with all that would be computed along with it.
  int64_t estimateCost(Operation *op) const {
    int64_t sum = 0, largest = 0;
    llvm::SmallPtrSet<Operation *, 4> seen;
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      if (source && !seen.insert(source).second)
        continue;
      int64_t cost = source ? costs.lookup(source) : 1;
      sum = std::min(sum + cost, foldCost);
      largest = std::max(largest, cost);
    }
    if (auto map = dyn_cast<MapOp>(op))
      return sum + getCost(map.getBody().front()).getConstantTerm();
    if (auto reduce = dyn_cast<ReduceOp>(op)) {
      std::optional<int64_t> length = getUnrolledLength(reduce);
      return length ? *length * (sum + 1) : foldCost;
    }
    if (isa<ConcatOp>(op))
      return largest + 1;
    // Whatever is costly under a broadcast gets stored.
    return isBroadcast(op) && sum > maxRepeatedCost ? 1 : sum;
  }

  bool shouldStore(Operation *op, ArrayRef<Use> opUses) const {
    if (opUses.empty() || op->getNumOperands() == 0)
      return false;
    auto isUnwieldy = [](const Use &use) {
      return use.copies > maxCopies || use.depth > maxDepth ||
             llvm::any_of(use.index, [](const SizeExpr &position) {
               return position.getWeight() > maxIndexWeight;
             });
    };
    if (opUses.size() > maxUses || llvm::any_of(opUses, isUnwieldy))
      return true;
    // Storing a view would not save the work behind it, which decides for
    // itself, and could take far more memory.
    if (!isa<MapOp, ReduceOp>(op))
      return false;
    if (auto reduce = dyn_cast<ReduceOp>(op);
        reduce && !getUnrolledLength(reduce) &&
        llvm::any_of(opUses, std::mem_fn(&Use::inFold)))
      return true;
    int64_t cost = costs.lookup(op);
    return (llvm::any_of(opUses, std::mem_fn(&Use::repeated)) &&
            cost > maxRepeatedCost) ||
           cost * static_cast<int64_t>(opUses.size() - 1) > maxDuplicatedCost;
  }

  /// Adds the output to a group of the stage, and returns its use there.
  Use addOutput(const Output &output, unsigned stage) {
    bool isPairs = output.value.getDefiningOp<InterleaveOp>() != nullptr;
    Shape domain = facts.simplify(getShape(output.value).drop_back(isPairs));
    auto *group = llvm::find_if(partition.groups, [&](const Group &g) {
      return g.stage == stage && g.domain == domain &&
             g.outputs.size() < maxOutputs;
    });
    if (group == partition.groups.end())
      group = &partition.groups.emplace_back(Group{domain, stage, {}});
    group->outputs.push_back(output);
    return getRootUse(group - partition.groups.begin(), isPairs);
  }

  Use getRootUse(unsigned group, bool isPairs) const {
    Loops loops;
    for (const SizeExpr &size : partition.groups[group].domain)
      loops.push_back({"#i" + std::to_string(loops.size()), size});
    auto known = std::make_shared<Facts>(facts);
    known->addLoops(loops);
    Use use{group, known->simplify(getIndices(loops)), known};
    if (isPairs)
      use.index.push_back(getPartIndex());
    return use;
  }

  /// Stands for both parts of a pair, which are always computed together.
  static SizeExpr getPartIndex() { return SizeExpr::symbol("#part"); }

  /// If the function returns the value, takes over that result's buffer.
  Output claimResult(Value value) {
    for (Group &group : partition.groups) {
      auto *found = llvm::find_if(group.outputs, [&](const Output &output) {
        return output.value == value && group.stage == 0;
      });
      if (found != group.outputs.end()) {
        Output output = *found;
        group.outputs.erase(found);
        return output;
      }
    }
    return {value, std::nullopt};
  }

  /// The returned pairs that consist of the op's two results, if any.
  Value findReturnedPairs(Operation *op) const {
    for (Value result : returnOp->getOperands())
      if (auto pairs = result.getDefiningOp<InterleaveOp>();
          pairs && !partition.homes.contains(pairs) &&
          llvm::equal(pairs.getOperands(), op->getResults()))
        return pairs;
    return {};
  }

  Use store(Operation *op, ArrayRef<Use> opUses) {
    unsigned stage = 0;
    for (const Use &use : opUses)
      stage = std::max(stage, partition.groups[use.group].stage + 1);

    if (Value pairs = findReturnedPairs(op)) {
      unsigned group = addOutput(claimResult(pairs), stage).group;
      for (OpResult part : op->getResults())
        partition.homes[part] = {pairs, group, part.getResultNumber()};
      return getRootUse(group, false);
    }
    // All results go to the first one's group, so that they are computed once.
    std::optional<Use> root;
    for (Value result : op->getResults()) {
      if (result.use_empty())
        continue;
      Output output = claimResult(result);
      if (root)
        partition.groups[root->group].outputs.push_back(output);
      else
        root = addOutput(output, stage);
      partition.homes[result] = {result, root->group, std::nullopt};
    }
    return root.value_or(Use());
  }

  void addUse(Value value, const Use &use) {
    Operation *op = value.getDefiningOp();
    if (!op)
      return;
    for (Use &known : uses[op]) {
      if (known.group == use.group && known.index == use.index) {
        known.repeated |= use.repeated;
        known.inFold |= use.inFold;
        known.copies = std::max(known.copies, use.copies);
        known.depth = std::max(known.depth, use.depth);
        return;
      }
    }
    uses[op].push_back(use);
  }

  void propagate(Operation *op, Use use) {
    if (auto view = dyn_cast<ViewOpInterface>(op)) {
      use.index = use.facts->simplify(view.getSourceIndex(use.index));
      use.repeated |= isBroadcast(op);
    } else if (isa<InterleaveOp>(op)) {
      use.index.pop_back();
    } else if (isa<DeinterleaveOp>(op)) {
      use.index.push_back(getPartIndex());
    } else if (auto reduce = dyn_cast<ReduceOp>(op)) {
      Loops loops;
      std::string prefix = "#k" + std::to_string(use.index.size()) + ".";
      for (const SizeExpr &size : getReducedSizes(reduce))
        loops.push_back(
            {prefix + size.str() + "." + std::to_string(loops.size()), size});
      auto known = std::make_shared<Facts>(*use.facts);
      known->addLoops(loops);
      use.facts = known;
      use.index = getOperandIndex(reduce, use.index, getIndices(loops));
      use.inFold |= !getUnrolledLength(reduce);
      use.copies *= getUnrolledLength(reduce).value_or(1);
    }

    ++use.depth;
    // Branches share nothing with each other until they are merged.
    auto concat = dyn_cast<ConcatOp>(op);
    if (concat)
      use.copies *= 2;
    for (Value operand : op->getOperands()) {
      addUse(operand, use);
      if (concat) {
        SizeExpr &position = use.index[concat.getAxis()];
        position = position - getShape(operand)[concat.getAxis()];
      }
    }
  }

  const Facts &facts;
  Operation *returnOp = nullptr;
  Partition partition;
  DenseMap<Operation *, int64_t> costs;
  DenseMap<Operation *, SmallVector<Use>> uses;
};
} // namespace

Partition argand::partition(Block &body, const Facts &facts) {
  return Partitioner(facts).run(body);
}
