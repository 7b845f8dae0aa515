//===- Indexing.cpp - How a kernel walks through memory -------------------===//

#include "argand/Codegen/Indexing.h"

#include <numeric>
#include <set>

using namespace argand;
using namespace mlir;

/// Wider groups would cost more in shuffles than they save in accesses.
static constexpr int64_t maxGroupWidth = 4;
static constexpr int64_t maxTableFold = 128;

Layout Layout::getDense(KernelOp kernel) {
  return {SmallVector<int32_t>(kernel.getBuffers().size(), 0), false};
}

Layout Layout::getStrided(KernelOp kernel) {
  Layout layout = getDense(kernel);
  for (BlockArgument buffer : kernel.getBuffers()) {
    if (!kernel.isStrided(buffer.getArgNumber()))
      continue;
    layout.denseFrom[buffer.getArgNumber()] = static_cast<int32_t>(
        getShape(buffer).size() - kernel.isStridedPairs(buffer.getArgNumber()));
    layout.signs = true;
  }
  return layout;
}

SmallVector<KernelParameter> argand::getParameters(KernelOp kernel,
                                                   const Layout &layout) {
  using Kind = KernelParameter::Kind;
  SmallVector<KernelParameter> parameters;
  auto buffers = llvm::seq<unsigned>(kernel.getBuffers().size());
  for (unsigned buffer : buffers)
    parameters.push_back({Kind::Address, buffer});
  for (unsigned symbol : llvm::seq<unsigned>(kernel.getSymbols().size()))
    parameters.push_back({Kind::Size, symbol});
  for (unsigned buffer : buffers) {
    for (unsigned axis : llvm::seq<unsigned>(layout.denseFrom[buffer]))
      parameters.push_back({Kind::Stride, buffer, axis});
    if (layout.signs && kernel.isStrided(buffer))
      parameters.push_back({Kind::Signs, buffer});
  }
  if (isSort(kernel))
    parameters.push_back({Kind::RunLength, 0});
  return parameters;
}

SmallVector<KernelParameter> argand::getParameters(KernelOp kernel,
                                                   VariantAttr variant) {
  using Kind = KernelParameter::Kind;
  SmallVector<KernelParameter> parameters = getParameters(
      kernel, Layout{llvm::to_vector(variant.getDenseFrom().asArrayRef()),
                     variant.getSigns()});
  for (unsigned size : llvm::seq<unsigned>(variant.getDerived().size()))
    parameters.push_back({Kind::Derived, size});
  if (variant.getPasses() > 0)
    parameters.append({{Kind::Pass, 0}, {Kind::Scratch, 0}});
  for (unsigned divisor : llvm::seq<unsigned>(variant.getDivisors().size()))
    parameters.append({{Kind::Reciprocal, divisor}, {Kind::Shift, divisor}});
  return parameters;
}

unsigned Access::getElementBytes() const {
  return getByteWidth(getTensorType(buffer).getElementType());
}

Indexing::Indexing(KernelOp kernel, Layout layout)
    : kernel(kernel), layout(std::move(layout)) {
  kernel->walk([&](Block *block) { groupAccesses(*block); });
  collapseLoops(kernel, kernel.getLoops());
  kernel.walk([&](FoldOp fold) { collapseLoops(fold, fold.getLoops()); });
  facts.addLoops(getLoops(kernel));
  kernel.getBody()->walk([&](Operation *op) { findVariance(op); });
  findRevisitedLoops();
}

std::string Indexing::getStrideName(unsigned buffer, unsigned axis) {
  return ("#stride" + Twine(buffer) + "." + Twine(axis)).str();
}

bool Indexing::hasSigns(BlockArgument buffer) const {
  return layout.signs && getKernel().isStrided(buffer.getArgNumber());
}

bool Indexing::hasOpenStep(const Access &access, StringRef loop) const {
  unsigned buffer = access.buffer.getArgNumber();
  std::optional<SizeExpr> step = access.offset.getSlope(loop);
  return step &&
         llvm::any_of(llvm::seq<unsigned>(layout.denseFrom[buffer]),
                      [&](unsigned axis) {
                        return step->mentions(getStrideName(buffer, axis));
                      });
}

//===----------------------------------------------------------------------===//
// Grouping
//===----------------------------------------------------------------------===//

SizeExpr Indexing::getOffset(BlockArgument buffer,
                             ArrayRef<SizeExpr> index) const {
  unsigned number = buffer.getArgNumber(), open = layout.denseFrom[number];
  int64_t unit = getKernel().isStridedPairs(number) ? 2 : 1;
  SizeExpr offset =
      linearize(index.drop_front(open), getShape(buffer).drop_front(open));
  for (unsigned axis = 0; axis < open; ++axis)
    offset = offset +
             index[axis] * unit * SizeExpr::symbol(getStrideName(number, axis));
  // Linearizing undoes the divisions that a reshape put into the index.
  return Facts().simplify(offset);
}

/// How many neighbors on the last axis an index steps over: 2 for `2*j + 1`,
/// and the whole axis for a constant.
static int64_t getPitch(const SizeExpr &position, const SizeExpr &size) {
  SizeExpr moving = position - position.getConstantTerm();
  int64_t pitch = moving == 0 ? size.getConstant().value_or(1)
                              : moving.getContent().coefficient;
  return pitch >= 1 && pitch <= maxGroupWidth ? pitch : 1;
}

void Indexing::groupAccesses(Block &block) {
  SmallVector<Access> groups;
  std::map<std::tuple<unsigned, unsigned, SizeExpr>, size_t> positions;
  for (Operation &op : block) {
    if (auto update = dyn_cast<AccumulateOp>(op)) {
      auto buffer = cast<BlockArgument>(update.getBuffer());
      groups.push_back(
          {buffer, getOffset(buffer, update.getIndex()), 1, {{&op, 0}}});
    }
    if (!isa<LoadOp, StoreOp>(op))
      continue;
    auto buffer = cast<BlockArgument>(op.getOperands().back());
    Shape index = getAccessedIndex(&op);
    unsigned width = 1, slot = 0;
    if (static_cast<size_t>(layout.denseFrom[buffer.getArgNumber()]) <
        index.size()) {
      width = getPitch(index.back(), getShape(buffer).back());
      slot = llvm::mod(index.back().getConstantTerm(), width);
    }
    SizeExpr offset = getOffset(buffer, index) - slot;
    auto [position, isNew] = positions.try_emplace(
        {buffer.getArgNumber(), width, offset}, groups.size());
    if (isNew)
      groups.push_back({buffer, offset, width, {}});
    groups[position->second].members.push_back({&op, slot});
  }

  auto add = [&](Access access) {
    Access &added = accesses.emplace_back(std::move(access));
    for (const Access::Member &member : added.members)
      accessOf[member.op] = &added;
  };
  for (Access &group : groups) {
    llvm::SmallBitVector filled(group.width);
    for (const Access::Member &member : group.members)
      filled.set(member.slot);
    // Reading a slot that nothing asked for is safe if the axis holds only
    // whole groups.
    if (filled.all() || (group.isLoad() &&
                         mod(getShape(group.buffer).back(), group.width) == 0))
      add(std::move(group));
    else
      for (auto [op, slot] : group.members)
        add({group.buffer, group.offset + slot, 1, {{op, 0}}});
  }
}

//===----------------------------------------------------------------------===//
// Collapsing
//===----------------------------------------------------------------------===//

void Indexing::walkExprs(Operation *op,
                         function_ref<void(const SizeExpr &)> visit) const {
  if (Access *access = accessOf.lookup(op))
    visit(access->offset);
  if (auto position = dyn_cast<PositionOp>(op))
    visit(collapse(position.getValue(), op));
  if (auto branch = dyn_cast<BranchOp>(op))
    branch.getCondition().walkSizes(
        [&](const SizeExpr &expr) { visit(collapse(expr, op)); });
  if (auto loops = op->getAttrOfType<LoopsAttr>("loops"))
    for (const Loop &loop : loops.getValue())
      visit(collapse(loop.extent, op));
  if (auto prefix = dyn_cast<PrefixOp>(op))
    visit(prefix.getLoop());
  // The last index tells which part of a complex number is meant.
  if (isa<LoadOp, StoreOp>(op)) {
    auto buffer = cast<BlockArgument>(op->getOperands().back());
    if (hasSigns(buffer) && getKernel().isStridedPairs(buffer.getArgNumber()))
      visit(collapse(getAccessedIndex(op).back(), op));
  }
}

/// If every expression is `c*(outer*extent + inner) + rest`, then `inner` can
/// run over both loops while `outer` stays zero.
void Indexing::collapseLoops(Operation *owner, const Loops &original) {
  Loops result;
  for (const Loop &inner : original) {
    bool joins = !result.empty() && !isSort(kernel);
    owner->getRegion(0).walk([&](Operation *op) {
      walkExprs(op, [&](const SizeExpr &expr) {
        if (!joins)
          return;
        std::optional<SizeExpr> step = expr.getSlope(inner.name);
        joins =
            step && expr.getSlope(result.back().name) == *step * inner.extent;
      });
    });
    if (!joins) {
      result.push_back(inner);
      continue;
    }
    Substitution zero = {{result.back().name, 0}};
    merged[owner].insert(*zero.begin());
    for (Access &access : accesses)
      if (owner->isAncestor(access.members.front().op))
        access.offset = access.offset.substitute(zero);
    result.back() = {inner.name, result.back().extent * inner.extent};
  }
  loops[owner] = result;
}

ArrayRef<Loop> Indexing::getLoops(Operation *op) const { return loops.at(op); }

SizeExpr Indexing::collapse(const SizeExpr &expr, Operation *user) const {
  SizeExpr result = expr;
  for (Operation *owner = user; owner; owner = owner->getParentOp())
    if (auto found = merged.find(owner); found != merged.end())
      result = result.substitute(found->second);
  return result;
}

//===----------------------------------------------------------------------===//
// Contiguity, divisibility and invariance
//===----------------------------------------------------------------------===//

const Loop *Indexing::getLaneLoop(const Access &access, bool alongFolds) const {
  ArrayRef<Loop> nest = alongFolds ? getRevisitedLoops() : getKeptLoops();
  if (auto fold = access.members.front().op->getParentOfType<FoldOp>();
      fold && alongFolds)
    nest = getLoops(fold);
  return nest.empty() ? nullptr : &nest.back();
}

const Loop *Indexing::getScanLoop() const {
  for (PrefixOp prefix : getKernel().getOps<PrefixOp>())
    for (const Loop &loop : getLoops(kernel))
      if (loop.getIndex() == prefix.getLoop())
        return &loop;
  return nullptr;
}

bool Indexing::isOrdered(const Loop &loop) const {
  return &loop == getScanLoop() ||
         llvm::any_of(getKernel().getOps<AccumulateOp>(), [&](Operation *op) {
           return !getAccess(op).offset.mentions(loop.name);
         });
}

SizeExpr Indexing::getRowLength() const {
  if (const Loop *loop = getScanLoop())
    return loop->extent;
  std::set<SizeExpr> lengths;
  for (FoldOp fold : getKernel().getOps<FoldOp>())
    lengths.insert(product(getExtents(fold.getLoops())));
  if (revisitedCount > 0)
    lengths.insert(product(getExtents(getRevisitedLoops())));
  SizeExpr longest = *lengths.begin();
  for (const SizeExpr &length : llvm::drop_begin(lengths))
    longest = max(longest, length);
  return longest;
}

/// The bytes that a lane gathers for the access, if the lanes follow `loop`.
static int64_t countGathered(const Access &access, const Loop &loop) {
  return access.offset.mentions(loop.name) &&
                 !access.isContiguousAlong(loop.name)
             ? access.width * access.getElementBytes()
             : 0;
}

bool Indexing::prefersFoldLoops() const {
  if (!hasFolds() || getKeptLoops().empty())
    return hasFolds();
  const Loop &kept = getKeptLoops().back();
  int64_t along = 0, across = 0, balance = 0;
  for (const Access &access : accesses) {
    const Loop *loop = getLaneLoop(access, /*alongFolds=*/true);
    if (!loop)
      continue;
    along += countGathered(access, *loop);
    across += countGathered(access, kept);
    balance += access.isContiguousAlong(loop->name) -
               access.isContiguousAlong(kept.name);
  }
  if (along != across)
    return along < across;
  // A short fold that reads only tables is mostly the combining of its lanes.
  bool isShort =
      getRowLength().getConstant().value_or(INT64_MAX) <=
      std::min(maxTableFold, kept.extent.getConstant().value_or(INT64_MAX));
  return balance >= 0 && !(isShort && across == 0);
}

unsigned Indexing::getDivisibility(const Access &access, const Loop *loop,
                                   unsigned step) const {
  SizeExpr offset = access.offset;
  int64_t divisor = 16;
  if (loop && step > 1) {
    offset = offset.substitute({{loop->name, loop->getIndex() * step}});
    if (!loop->extent.getConstant()) {
      auto [rows, rest] = offset.divide(loop->extent);
      divisor = std::gcd(divisor, (rows * step).getContent().coefficient);
      offset = rest;
    }
  }
  return std::gcd(divisor, offset.getContent().coefficient);
}

/// Runs after the op's operands and the ops in its regions.
void Indexing::findVariance(Operation *op) {
  ArrayRef<Loop> outer = getLoops(kernel);
  llvm::SmallBitVector bits(outer.size());
  walkExprs(op, [&](const SizeExpr &expr) {
    for (auto [number, loop] : llvm::enumerate(outer))
      if (expr.mentions(loop.name))
        bits.set(number);
  });
  unsigned level = 0;
  auto follow = [&](Operation *source) {
    bits |= variance.at(source);
    level = std::max(level, levels.at(source) + isa<FoldOp, PrefixOp>(source));
  };
  for (Value operand : op->getOperands())
    if (Operation *source = operand.getDefiningOp())
      follow(source);
  for (Region &region : op->getRegions())
    for (Operation &nested : region.front())
      follow(&nested);
  variance[op] = bits;
  levels[op] = level;
  levelCount = std::max(levelCount, level + isa<FoldOp, PrefixOp>(op));
}

void Indexing::findRevisitedLoops() {
  if (!hasFolds())
    return;
  Loops kept, revisited;
  for (const Loop &loop : getLoops(kernel)) {
    bool isKept = llvm::any_of(kernel.getOps<FoldOp>(), [&](FoldOp fold) {
      return varies(fold, loop.name);
    });
    (isKept ? kept : revisited).push_back(loop);
  }
  // Folds read far more than the kernel writes, so they choose the inner loop.
  auto suitsFolds = [&](const Loop &loop) {
    bool streams = false;
    for (const Access &access : accesses) {
      if (!access.members.front().op->getParentOfType<FoldOp>())
        continue;
      if (countGathered(access, loop) > 0)
        return false;
      streams |= access.isContiguousAlong(loop.name);
    }
    return streams;
  };
  if (auto *best = llvm::find_if(kept, suitsFolds);
      best != kept.end() && revisited.empty() && !suitsFolds(kept.back()))
    std::rotate(best, best + 1, kept.end());
  revisitedCount = revisited.size();
  kept.append(revisited);
  loops[kernel] = kept;
  kernel.getBody()->walk([&](Operation *op) { findVariance(op); });
}

bool Indexing::isAfterFolds(Operation *op) const {
  return isWrite(op) ||
         llvm::any_of(getRevisitedLoops(),
                      [&](const Loop &loop) { return varies(op, loop.name); });
}

bool Indexing::varies(Operation *op, StringRef loop) const {
  for (auto [number, outer] : llvm::enumerate(getLoops(kernel)))
    if (outer.name == loop)
      return variance.at(op)[number];
  return false;
}

const Loop *Indexing::findReuseLoop() const {
  ArrayRef<Loop> outer = getLoops(kernel);
  if (hasFolds() || getScanLoop() || accumulates() || outer.size() < 2)
    return nullptr;
  const Loop *best = nullptr;
  unsigned mostBytes = 1;
  for (const Loop &loop : outer.drop_back()) {
    unsigned bytes = 0;
    for (const Access &access : accesses) {
      Operation *op = getKernel().getBody()->findAncestorOpInBlock(
          *access.members.front().op);
      if (access.isLoad() && varies(op, outer.back().name) &&
          !varies(op, loop.name))
        bytes += access.width * access.getElementBytes();
    }
    if (bytes >= mostBytes)
      std::tie(best, mostBytes) = std::pair(&loop, bytes);
  }
  return best;
}
