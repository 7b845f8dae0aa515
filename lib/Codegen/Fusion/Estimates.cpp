//===- Estimates.cpp - What computing an op in its user's kernel takes ----===//

#include "Estimates.h"
#include "Reductions.h"
#include "Traversal.h"

#include "argand/Codegen/Cost.h"

using namespace argand;
using namespace mlir;

static constexpr int64_t foldCost = 1000;
/// Counting more buffers than this would change no decision.
static constexpr size_t maxStreams = 16;
/// In units of cost. A trip through memory adds little to this much work.
static constexpr int64_t largeKernel = 2048;
/// A caller's tensor takes parameters, and code for any strides.
static constexpr int64_t callersTensorSize = 64;
/// A fold has loops of its own, and its length enters the kernel's schedule.
static constexpr int64_t foldSize = 128;
/// The two parts of a complex one.
static constexpr size_t maxSections = 2;

/// Whether nothing but `user` takes the op's results, or views of them.
static bool servesOnly(Operation *op, Operation *user) {
  return llvm::all_of(op->getUsers(), [&](Operation *next) {
    return next == user ||
           (isa<ViewOpInterface>(next) && servesOnly(next, user));
  });
}

/// The number of elements if every symbol were of middling size.
static double estimateCount(Value tensor) {
  double count = 1;
  for (const SizeExpr &size : getShape(tensor)) {
    Substitution typical;
    size.walk([&](const Atom &atom) {
      if (atom.isSymbol())
        typical.emplace(atom.getName(), 64);
    });
    count *= static_cast<double>(std::max<int64_t>(
        size.substitute(typical).getConstant().value_or(1), 1));
  }
  return count;
}

bool argand::repeats(Operation *op) {
  if (!isa<ReindexOp, GatherOp>(op))
    return false;
  if (estimateCount(op->getResult(0)) > 1.5 * estimateCount(op->getOperand(0)))
    return true;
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

bool KernelSize::hasRoom() const {
  return total <= largeKernel && sections < maxSections;
}

Estimates::Estimates(Block &body, const DenseSet<Operation *> &sections)
    : sections(sections) {
  for (Operation &op : body) {
    costs[&op] = estimateCost(&op);
    opSizes[&op] = measure(&op);
    streams[&op] = findStreams(&op);
    if (ReduceOp reduce = findOwnReduction(&op))
      reductions[&op] = reduce;
  }
}

int64_t Estimates::estimateCost(Operation *op) const {
  if (getTraversal(op).kind != Traversal::Kind::Map || sections.contains(op))
    return 1;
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
    return sum + argand::getCost(map.getBody().front()).getConstantTerm();
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    std::optional<int64_t> length = getUnrolledLength(reduce);
    return length ? *length * (sum + 1) : foldCost;
  }
  if (isa<ConcatOp>(op))
    return largest + 1;
  // Whatever is costly and repeated gets stored.
  return repeats(op) && sum > maxRepeatedCost ? 1 : sum;
}

Estimates::Streams Estimates::findStreams(Operation *op) const {
  Streams found;
  if (isa<DeinterleaveOp>(op) || getTraversal(op).kind != Traversal::Kind::Map)
    found.insert_range(op->getResults());
  if (!found.empty() || repeats(op))
    return found;
  for (Value operand : op->getOperands()) {
    if (Operation *source = operand.getDefiningOp())
      found.insert_range(streams.at(source));
    else
      found.insert(operand);
    // Each point reads only one of a concatenation's pieces.
    if (isa<ConcatOp>(op) || found.size() >= maxStreams)
      break;
  }
  while (found.size() > maxStreams)
    found.pop_back();
  return found;
}

Estimates::OpSize Estimates::measure(Operation *op) const {
  if (getTraversal(op).kind != Traversal::Kind::Map || sections.contains(op))
    return {};
  auto map = dyn_cast<MapOp>(op);
  int64_t own = map ? argand::getCost(map.getBody().front()).getConstantTerm()
                    : isLongReduction(op) * foldSize;
  int64_t whole = own;
  for (Value operand : op->getOperands())
    whole += isCallersTensor(operand)
                 ? callersTensorSize
                 : opSizes.lookup(operand.getDefiningOp()).whole;
  return {own, std::min(whole, largeKernel), map && whole > largeKernel / 2};
}

void Estimates::grow(KernelSize &kernel, Operation *op) const {
  OpSize size = opSizes.lookup(op);
  kernel.total += size.own;
  kernel.sections += sections.contains(op);
  if (size.isCut)
    kernel.largest = std::max(kernel.largest, size.own);
  for (Value operand : op->getOperands()) {
    // An argument is taken apart where the function starts, far from its use.
    while (isa_and_present<DeinterleaveOp, ViewOpInterface>(
        operand.getDefiningOp()))
      operand = operand.getDefiningOp()->getOperand(0);
    if (isCallersTensor(operand) &&
        kernel.callersTensors.insert(operand).second)
      kernel.total += callersTensorSize;
  }
}

bool Estimates::endsKernel(const KernelSize &kernel, Operation *op) const {
  OpSize size = opSizes.lookup(op);
  return size.isCut &&
         kernel.total > (size.own >= kernel.largest ? 1 : 2) * largeKernel;
}

ReduceOp Estimates::findOwnReduction(Operation *op) const {
  if (isLongReduction(op))
    return cast<ReduceOp>(op);
  if (!isa<MapOp, ViewOpInterface>(op) || repeats(op))
    return nullptr;
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    ReduceOp reduce = reductions.lookup(source);
    while (reduce && isa<ViewOpInterface>(source))
      source = source->getOperand(0).getDefiningOp();
    if (reduce && (isa<ViewOpInterface>(op) || servesOnly(source, op)))
      return reduce;
  }
  return nullptr;
}
