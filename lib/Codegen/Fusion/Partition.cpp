//===- Partition.cpp - Which values are stored, and by which kernel -------===//
//
// Ops are visited from the last to the first. By then every use of an op is
// known, as a kernel and a position within it. An op with one use is computed
// right there. One with several, or under a broadcast, is stored if computing
// it again would cost more than writing and reading it; its own operands then
// have one use, in the kernel that stores it. A scatter or sort is always
// stored, and a scan unless its one use walks it in order. A reduction that is
// broadcast back over what it reduced stays in the kernel that uses it, which
// then revisits each row while that is still in the cache.
//
// A library reads and writes whole buffers, as an external call does. The
// kernels on either side do all else, and there is none where the buffer exists
// already.
//
//===----------------------------------------------------------------------===//

#include "Partition.h"
#include "Estimates.h"
#include "Memory.h"
#include "Reductions.h"
#include "WideJoins.h"

#include "argand/Codegen/HostValues.h"
#include "argand/Dialect/Transforms/Constraints.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace argand;
using namespace mlir;

/// A single number is computed outside the loops, which beats a launch for it.
static constexpr int64_t maxScalarCost = 32;
/// About what a trip through memory costs.
static constexpr int64_t maxDuplicatedCost = 64;
/// Storing a value between two visits of a row would take several such trips.
static constexpr int64_t maxRevisitedCost = 256;
// These bound the size of a kernel.
static constexpr size_t maxUses = 16;
static constexpr int64_t maxCopies = 64;
static constexpr unsigned maxDepth = 512;
static constexpr size_t maxOutputs = 8;
static constexpr unsigned maxIndexWeight = 96;
static constexpr int64_t maxCopiedIndexWeight = 256;

Loops argand::getDomainLoops(const Group &group) {
  Loops loops;
  for (const SizeExpr &size : group.domain)
    loops.push_back({"#i" + std::to_string(loops.size()), size});
  return loops;
}

namespace {
struct Use {
  unsigned group;
  Shape index;
  /// The ranges of the loops in `index`.
  std::shared_ptr<const Facts> facts;
  /// Whether each element is needed many times.
  bool repeated = false;
  /// Whether a kernel that revisits its rows comes here once for each.
  bool perRow = false;
  /// Whether only some points of the kernel may come here.
  bool guarded = false;
  /// How often the op's code may be repeated, by unrolling and in branches.
  int64_t copies = 1;
  /// The ops between this one and an output.
  unsigned depth = 0;
};

class Partitioner {
public:
  explicit Partitioner(Block &body)
      : body(body), returnOp(body.getTerminator()),
        sections(splitWideJoins(body)), estimates(body, sections) {}

  Partition run() {
    for (Operation &op : body) {
      hasCalls |= isa<LibraryOpInterface, ExternalOp>(op);
      auto bind = dyn_cast<BindOp>(op);
      if (&op == returnOp || (bind && !isHostValue(bind.getValue())))
        partition.phases.push_back({&op, getFactsAt(&op)});
    }
    phase = partition.phases.size() - 1;
    for (OpOperand &result : returnOp->getOpOperands())
      if (!returnFromCall(result))
        addUse(result.get(),
               addOutput({result.get(), result.getOperandNumber()}, 0));

    for (Operation &op : llvm::reverse(body.without_terminator())) {
      if (phase > 0 && partition.phases[phase - 1].end == &op) {
        --phase;
        externalStage = 0;
        storeFor(cast<BindOp>(op).getValueMutable(), 0);
        continue;
      }
      if (isa<LibraryOpInterface, ExternalOp>(op)) {
        addCall(&op);
        continue;
      }
      for (Value result : op.getResults())
        if (auto found = wanted.find(result); found != wanted.end())
          addUse(result, addOutput(claimOutput(result), found->second));
      SmallVector<Use> opUses = uses.lookup(&op);
      if (opUses.size() == 1)
        tryToHoist(&op, opUses.front());
      if (auto assertion = dyn_cast<AssertOp>(op)) {
        unsigned group = findGroup(getShape(assertion.getHolds()), 0, {});
        partition.groups[group].assertions.push_back(assertion);
        opUses = {getRootUse(group, false)};
      } else if (shouldStore(&op, opUses)) {
        opUses = {store(&op, opUses)};
      }
      for (const Use &use : opUses)
        propagate(&op, use);
    }
    return std::move(partition);
  }

private:
  /// Whether the kernels that use the op would read more for it than it takes
  /// to write it and read it back, as for a running sum of many branches. A
  /// write costs two reads.
  bool savesTraffic(Operation *op, ArrayRef<Use> opUses) const {
    llvm::SmallDenseSet<unsigned> kernels;
    for (const Use &use : opUses)
      kernels.insert(use.group);
    return estimates.countStreams(op) * (kernels.size() - 1) >
           op->getNumResults() * (kernels.size() + 2);
  }

  /// If each axis of the op is a whole axis of its kernel, the kernel's others.
  std::optional<SmallVector<int64_t>> findOtherAxes(Operation *op,
                                                    const Use &use) const {
    const Group &group = partition.groups[use.group];
    Shape root = getRootUse(use.group, false).index;
    Shape shape = partition.phases[group.phase].facts.simplify(
        getShape(op->getResult(0)));
    for (auto [position, size] : llvm::zip_equal(use.index, shape)) {
      if (size == 1)
        continue;
      auto *axis = llvm::find(root, position);
      if (position == 0 || axis == root.end() ||
          group.domain[axis - root.begin()] != size)
        return std::nullopt;
      *axis = 0;
    }
    SmallVector<int64_t> others;
    for (auto [axis, position] : llvm::enumerate(root))
      if (position != 0)
        others.push_back(static_cast<int64_t>(axis));
    return others;
  }

  /// Has the kernel compute a reduction's outcome once for each row, if the
  /// rows that use it are as long as those that it reduces.
  void tryToHoist(Operation *op, Use &use) {
    ReduceOp reduce = estimates.getOwnReduction(op);
    Group &group = partition.groups[use.group];
    if (!reduce || !isa<MapOp, ReduceOp>(op) || isUnwieldy(op, use) ||
        !(use.repeated || use.guarded) ||
        group.traversal.kind != Traversal::Kind::Map)
      return;
    std::optional<SmallVector<int64_t>> axes = findOtherAxes(op, use);
    if (!axes || (group.revisited && group.revisited != axes))
      return;
    const Facts &facts = partition.phases[group.phase].facts;
    SizeExpr length = 1;
    for (int64_t axis : *axes)
      length = length * group.domain[axis];
    if (!axes->empty() &&
        length != product(facts.simplify(getReducedSizes(reduce))))
      return;
    group.revisited = axes;
    for (auto [position, size] :
         llvm::zip_equal(use.index, getShape(op->getResult(0))))
      if (facts.simplify(size) == 1)
        position = 0;
    partition.hoisted[op] = use.index;
    use.repeated = use.guarded = false;
    use.perRow = true;
    use.copies = 1;
  }

  bool revisits(unsigned group) const {
    const auto &axes = partition.groups[group].revisited;
    return axes && !axes->empty();
  }

  bool canFoldAt(const Use &use) const {
    return partition.groups[use.group].traversal.kind == Traversal::Kind::Map &&
           !use.guarded && (use.perRow || !revisits(use.group));
  }

  bool isUnwieldy(Operation *op, const Use &use) const {
    return use.copies > maxCopies || use.depth > maxDepth ||
           estimates.endsKernel(kernelSizes[use.group], op) ||
           llvm::any_of(use.index, [&](const SizeExpr &position) {
             return position.getWeight() > maxIndexWeight ||
                    position.getWeight() * use.copies > maxCopiedIndexWeight;
           });
  }

  /// Whether the one use visits each element in its own place, in a kernel that
  /// can carry values along the scan's axis.
  bool canScanAt(ArrayRef<Use> opUses, const Traversal &scan) const {
    const Use &use = opUses.front();
    const Traversal &present = partition.groups[use.group].traversal;
    return opUses.size() == 1 && !use.guarded &&
           !partition.groups[use.group].revisited &&
           (present == scan || present.kind == Traversal::Kind::Map) &&
           use.index == getRootUse(use.group, false).index;
  }

  bool shouldStore(Operation *op, ArrayRef<Use> opUses) const {
    if (opUses.empty() || op->getNumOperands() == 0)
      return false;
    if (sections.contains(op) || opUses.size() > maxUses ||
        llvm::any_of(opUses,
                     [&](const Use &use) { return isUnwieldy(op, use); }))
      return true;
    if (Traversal traversal = getTraversal(op);
        traversal.kind != Traversal::Kind::Map)
      return traversal.kind != Traversal::Kind::Scan ||
             !canScanAt(opUses, traversal);
    // Storing a view would not save the work behind it, which decides for
    // itself, and could take far more memory.
    if (!isa<MapOp, ReduceOp>(op))
      return false;
    if (isLongReduction(op) &&
        !llvm::all_of(opUses, [&](const Use &use) { return canFoldAt(use); }))
      return true;
    bool isInOneVisit =
        revisits(opUses[0].group) && llvm::all_of(opUses, [&](const Use &use) {
          return use.group == opUses[0].group;
        });
    int64_t cost = estimates.getCost(op);
    bool isScalar = getShape(op->getResult(0)).empty();
    if (!isScalar && savesTraffic(op, opUses))
      return true;
    return (llvm::any_of(opUses, std::mem_fn(&Use::repeated)) &&
            cost > (isScalar ? maxScalarCost : maxRepeatedCost)) ||
           cost * static_cast<int64_t>(opUses.size() - 1) >
               (isInOneVisit ? maxRevisitedCost : maxDuplicatedCost);
  }

  /// A group of the current phase and the given stage that has room.
  unsigned findGroup(ArrayRef<SizeExpr> shape, unsigned stage,
                     const Traversal &traversal) {
    Shape domain = partition.phases[phase].facts.simplify(shape);
    kernelSizes.resize(partition.groups.size());
    auto *group = llvm::find_if(partition.groups, [&](const Group &g) {
      const KernelSize &size = kernelSizes[&g - partition.groups.begin()];
      return g.phase == phase && g.stage == stage && g.domain == domain &&
             g.traversal == traversal &&
             (!g.revisited || g.revisited->empty()) &&
             traversal.kind != Traversal::Kind::Sort &&
             traversal.kind != Traversal::Kind::Loan &&
             g.outputs.size() + g.assertions.size() < maxOutputs &&
             size.hasRoom();
    });
    if (group == partition.groups.end())
      group = &partition.groups.emplace_back(
          Group{domain, phase, stage, traversal});
    kernelSizes.resize(partition.groups.size());
    return group - partition.groups.begin();
  }

  /// Adds the output to a group of the stage, and returns its use there.
  Use addOutput(const Output &output, unsigned stage,
                const Traversal &traversal = {}) {
    bool isPairs = output.value.getDefiningOp<InterleaveOp>() != nullptr;
    Value walked = output.value;
    if (traversal.kind == Traversal::Kind::Scatter)
      walked = output.value.getDefiningOp<ScatterOp>().getUpdates();
    unsigned group =
        findGroup(getShape(walked).drop_back(isPairs), stage, traversal);
    partition.groups[group].outputs.push_back(output);
    return getRootUse(group, isPairs);
  }

  /// Gives an operand a buffer of its own, which its op may overwrite.
  void storeFor(OpOperand &operand, unsigned stage) {
    addUse(operand.get(), addOutput({operand.get(), {}, &operand}, stage));
  }

  Use getRootUse(unsigned group, bool isPairs) const {
    Loops loops = getDomainLoops(partition.groups[group]);
    auto known = std::make_shared<Facts>(
        partition.phases[partition.groups[group].phase].facts);
    known->addLoops(loops);
    Use use{group, known->simplify(getIndices(loops)), known};
    if (isPairs)
      use.index.push_back(getPartIndex());
    return use;
  }

  /// Stands for both parts of a pair, which are always computed together.
  static SizeExpr getPartIndex() { return SizeExpr::symbol("#part"); }

  /// If the value is to have a buffer already, takes that over.
  Output claimOutput(Value value) {
    for (Group &group : partition.groups) {
      auto *found = llvm::find_if(group.outputs, [&](const Output &output) {
        return output.value == value && !output.consumer;
      });
      if (found != group.outputs.end()) {
        Output output = *found;
        group.outputs.erase(found);
        return output;
      }
    }
    return {value};
  }

  /// The pairs that consist of the op's two results, if they are returned or
  /// given to a library.
  Value findStoredPairs(Operation *op) const {
    for (Operation *user : op->getUsers())
      if (auto pairs = dyn_cast<InterleaveOp>(user);
          pairs && llvm::equal(pairs.getOperands(), op->getResults()) &&
          (wanted.contains(pairs) ||
           llvm::is_contained(pairs->getUsers(), returnOp)))
        return pairs;
    return {};
  }

  /// The latest stage that runs before all the uses.
  unsigned getStageBefore(ArrayRef<Use> opUses) const {
    unsigned stage = 0;
    for (const Use &use : opUses)
      stage = std::max(stage, partition.groups[use.group].stage + 1);
    return stage;
  }

  /// Has a call give a result of the function, if it can.
  bool returnFromCall(OpOperand &result) {
    if (!hasCalls)
      return false;
    const Facts &facts = partition.phases[phase].facts;
    Value source = findInMemory(result.get(), facts);
    Operation *call = source ? source.getDefiningOp() : nullptr;
    // The result's shape must be known by the time of the call.
    if (!call ||
        (phase > 0 && call->isBeforeInBlock(partition.phases[phase - 1].end)))
      return false;
    auto isMarked = [&](StringRef name) {
      return cast<FunctionOpInterface>(returnOp->getParentOp())
                 .getResultAttr(result.getOperandNumber(), name) != nullptr;
    };
    if (isCallersTensor(source) &&
        (isMarked(ArgandDialect::writesAttrName) ||
         !isSameToCaller(source, result.get(),
                         isMarked(ArgandDialect::complexAttrName), facts)))
      return false;
    return returned.try_emplace(source, result.getOperandNumber()).second;
  }

  void addCall(Operation *call) {
    Group group{
        {}, phase, getStageBefore(uses.lookup(call)), {Traversal::Kind::Call}};
    group.call = call;
    bool isUsed = uses.contains(call);
    for (Value result : call->getResults()) {
      isUsed |= wanted.contains(result) || returned.contains(result);
      group.stage = std::max(group.stage, wanted.lookup(result));
      group.outputs.push_back({result, returned.lookup(result)});
      partition.homes[result] = {
          result, static_cast<unsigned>(partition.groups.size()), std::nullopt};
    }
    if (isa<ExternalOp>(call)) {
      group.stage = std::max(group.stage, externalStage);
      externalStage = group.stage + 1;
    } else if (!isUsed) {
      return;
    }
    partition.groups.push_back(group);
    for (OpOperand &operand : call->getOpOperands())
      supply(operand, group.stage + 1);
  }

  /// Finds or makes a buffer for an operand of a call, by the given stage.
  void supply(OpOperand &operand, unsigned stage) {
    auto library = dyn_cast<LibraryOpInterface>(operand.getOwner());
    if ((library && library.overwritesOperands()) ||
        isScalarArgument(operand.get())) {
      storeFor(operand, stage);
      return;
    }
    const Facts &facts = partition.phases[phase].facts;
    Value source = findInMemory(operand.get(), facts);
    auto external = dyn_cast<ExternalOp>(operand.getOwner());
    if (!source)
      source = skipReshapes(operand.get(), facts);
    if (isScalarArgument(source))
      source = operand.get();
    if (isCallersTensor(source) &&
        !(external && isSameToCaller(source, operand.get(),
                                     external.holdsPairs(operand), facts)))
      addOutput({source, {}, &operand}, stage++, {Traversal::Kind::Loan});
    else
      partition.sources[&operand] = source;
    wanted[source] = std::max(wanted.lookup(source), stage);
  }

  Use store(Operation *op, ArrayRef<Use> opUses) {
    unsigned stage = getStageBefore(opUses);
    Traversal traversal = getTraversal(op);
    if (Value pairs = findStoredPairs(op)) {
      unsigned group = addOutput(claimOutput(pairs), stage, traversal).group;
      for (OpResult part : op->getResults())
        partition.homes[part] = {pairs, group, part.getResultNumber()};
      return getRootUse(group, false);
    }
    // All results go to the first one's group, so that they are computed once.
    std::optional<Use> root;
    for (Value result : op->getResults()) {
      if (result.use_empty())
        continue;
      Output output = claimOutput(result);
      if (root)
        partition.groups[root->group].outputs.push_back(output);
      else
        root = addOutput(output, stage, traversal);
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
        known.perRow &= use.perRow;
        known.guarded |= use.guarded;
        known.copies = std::max(known.copies, use.copies);
        known.depth = std::max(known.depth, use.depth);
        return;
      }
    }
    uses[op].push_back(use);
  }

  /// The use of a gather's source. The parts of a complex one get the same.
  Use getSourceUse(GatherOp gather, Use use) {
    Shape picked;
    for (Value index : gather.getIndices())
      picked.push_back(SizeExpr::symbol(
          "#g" + std::to_string(
                     picks
                         .try_emplace({index.getAsOpaquePointer(), use.index},
                                      picks.size())
                         .first->second)));
    use.index =
        getPickedIndex(gather.getAlong(), gather.getKeep(), use.index, picked);
    use.repeated |= repeats(gather);
    use.guarded = true;
    use.copies *= 2;
    return use;
  }

  void propagate(Operation *op, Use use) {
    ++use.depth;
    estimates.grow(kernelSizes[use.group], op);
    Group &group = partition.groups[use.group];
    group.ops.push_back(op);
    if (findScan(op))
      group.traversal = getTraversal(op);
    if (isLongReduction(op) && !group.revisited)
      group.revisited.emplace();
    unsigned earlier = group.stage + 1;
    if (isa<SortOp>(op)) {
      for (OpOperand &operand : op->getOpOperands())
        storeFor(operand, earlier);
      return;
    }
    if (auto gather = dyn_cast<GatherOp>(op)) {
      addUse(gather.getSource(), getSourceUse(gather, use));
      for (Value index : gather.getIndices())
        addUse(index, use);
      return;
    }
    if (auto scatter = dyn_cast<ScatterOp>(op)) {
      storeFor(scatter.getBaseMutable(), earlier);
      addUse(scatter.getUpdates(), use);
      for (Value index : scatter.getIndices())
        addUse(index, use);
      return;
    }

    if (auto view = dyn_cast<ViewOpInterface>(op)) {
      use.index = use.facts->simplify(view.getSourceIndex(use.index));
      use.repeated |= repeats(op);
    } else if (isa<InterleaveOp>(op)) {
      use.guarded |= use.index.pop_back_val() != getPartIndex();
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
      use.guarded = true;
      use.copies *= getUnrolledLength(reduce).value_or(1);
    }

    // Branches share nothing with each other until they are merged.
    auto concat = dyn_cast<ConcatOp>(op);
    if (concat) {
      use.copies *= 2;
      use.guarded = true;
    }
    for (Value operand : op->getOperands()) {
      addUse(operand, use);
      if (concat) {
        SizeExpr &position = use.index[concat.getAxis()];
        position = position - getShape(operand)[concat.getAxis()];
      }
    }
  }

  Block &body;
  Operation *returnOp;
  /// Of wide joins.
  DenseSet<Operation *> sections;
  Estimates estimates;
  /// That of the op being visited.
  unsigned phase = 0;
  /// The latest stage that runs before the phase's external calls so far.
  unsigned externalStage = 0;
  bool hasCalls = false;
  /// Numbers each tensor of indices at each position where it is used.
  std::map<std::pair<const void *, Shape>, size_t> picks;
  Partition partition;
  /// For each group that is a kernel.
  SmallVector<KernelSize, 0> kernelSizes;
  DenseMap<Operation *, SmallVector<Use>> uses;
  /// What calls read, with the latest stage that can write it.
  DenseMap<Value, unsigned> wanted;
  /// Results of calls that are results of the function, by number.
  DenseMap<Value, std::optional<unsigned>> returned;
};
} // namespace

Partition argand::partition(Block &body) { return Partitioner(body).run(); }
