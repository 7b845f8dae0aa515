//===- KernelBuilder.cpp - Composing tensor ops into a kernel -------------===//
//
// The body is built by asking for each output's element at the current
// position, which asks for elements of its operands, and so on down to loads.
// On the way the builder may see that other loops would give simpler indices.
// It then refines them and starts over.
//
//===----------------------------------------------------------------------===//

#include "KernelBuilder.h"
#include "Reductions.h"
#include "Refiner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace argand;
using namespace mlir;

static constexpr unsigned maxRefinements = 24;

namespace {
using Scalars = SmallVector<Value, 2>;

/// A block being filled. It uses no scalar from outside but hoisted ones, so
/// that its op can later merge with a sibling.
struct Scope {
  OpBuilder builder;
  Facts facts;
  std::map<std::pair<const void *, Shape>, Scalars> computed;
  /// How many values the lookups around the block have named.
  unsigned named = 0;

  Scope(Block *block, Facts facts)
      : builder(OpBuilder::atBlockEnd(block)), facts(std::move(facts)) {}
  Scope(Region &region, const Scope &outer)
      : builder(region.getContext()), facts(outer.facts), named(outer.named) {
    builder.createBlock(&region);
  }
};

class KernelBuilder {
public:
  KernelBuilder(const Partition &partition, unsigned group)
      : partition(partition), group(group), work(partition.groups[group]),
        facts(partition.phases[work.phase].facts), refiner(work, facts) {}

  FailureOr<FusedKernel> run() {
    for (unsigned round = 0;; ++round) {
      FusedKernel fused = build();
      if (tooComplex)
        return fused.kernel->emitError("an index is too complex to compute");
      if (round == maxRefinements || !refiner.refine())
        return fused;
    }
  }

private:
  FusedKernel build() {
    Location location = work.getLoc();
    OpBuilder builder(location.getContext());
    const IterationSpace &space = refiner.getKernelSpace();
    FusedKernel fused;
    fused.kernel = KernelOp::create(builder, location, "kernel", Shape(),
                                    ArrayRef<int32_t>(),
                                    Loops(space.getLoops()), ArrayAttr());
    body = builder.createBlock(&fused.kernel->getRegion());
    inputs.clear();
    roles.clear();

    Scope scope(body, facts);
    scope.facts.addLoops(space.getLoops());
    root = &scope;
    if (work.traversal.kind == Traversal::Kind::Sort)
      buildSort(fused, scope);
    else
      buildWrites(fused, space.getPositions(), scope);
    root = nullptr;
    fused.kernel->setRoles(roles);
    fused.inputs = llvm::to_vector(inputs.keys());
    return fused;
  }

  void buildSort(FusedKernel &fused, Scope &scope) {
    Operation *sort = work.outputs[0].value.getDefiningOp();
    for (BufferRole role : {BufferRole::Update, BufferRole::Out})
      for (Value operand : sort->getOperands())
        addBuffer(operand, role);
    fused.updated = {&sort->getOpOperand(0), &sort->getOpOperand(1)};
    ArrayRef<SizeExpr> shape = work.domain;
    fused.kernel->setLoopsAttr(
        LoopsAttr::get(sort->getContext(), {{"#i0", product(shape.drop_back())},
                                            {"#i1", shape.back()}}));
    SortRowsOp::create(scope.builder, sort->getLoc());
  }

  /// The writes come last, so that none stands between two loads. Their buffers
  /// do too, so each write waits for its own as a function.
  void buildWrites(FusedKernel &fused, ArrayRef<Shape> positions,
                   Scope &scope) {
    bool scatters = work.traversal.kind == Traversal::Kind::Scatter;
    SmallVector<std::pair<size_t, Write>> writes;
    for (auto [number, output] : llvm::enumerate(work.outputs)) {
      auto scatter = output.value.getDefiningOp<ScatterOp>();
      if (scatters)
        fused.updated.push_back(&scatter.getBaseMutable());
      for (Shape index : positions) {
        point = index;
        if (scatters) {
          writes.emplace_back(number, planUpdate(scatter, index, scope));
          continue;
        }
        bool isPairs = getShape(output.value).size() > index.size();
        index.resize(index.size() + isPairs);
        for (int64_t part = 0; part <= int64_t{isPairs}; ++part) {
          if (isPairs)
            index.back() = part;
          writes.emplace_back(number, planStore(output.value, index, scope));
        }
      }
    }
    for (auto [number, assertion] : llvm::enumerate(work.assertions))
      for (const Shape &index : positions) {
        point = index;
        writes.emplace_back(work.outputs.size() + number,
                            planReport(assertion, index, scope));
      }

    for (const Output &output : work.outputs)
      addBuffer(output.value, scatters ? BufferRole::Update : BufferRole::Out);
    for (AssertOp assertion : work.assertions)
      addBuffer(assertion.getShown(), BufferRole::Status);
    for (auto &[number, write] : writes)
      write(scope.builder, body->getArgument(inputs.size() + number));
  }

  using Write = std::function<void(OpBuilder &, Value buffer)>;

  Write planStore(Value tensor, const Shape &index, Scope &scope) {
    Value value = evaluate(tensor, index, scope);
    return [=](OpBuilder &builder, Value buffer) {
      StoreOp::create(builder, tensor.getLoc(), value, buffer, index);
    };
  }

  Write planUpdate(ScatterOp op, const Shape &index, Scope &scope) {
    Value value = evaluate(op.getUpdates(), index, scope);
    Scalars picks = evaluate(op.getIndices(), index, scope);
    Loops loops = namePicks(op.getBase(), op.getAlong(), scope);
    Shape at =
        getPickedIndex(op.getAlong(), op.getKeep(), index, getIndices(loops));
    return [=](OpBuilder &builder, Value buffer) mutable {
      AccumulateOp::create(builder, op.getLoc(), op.getKind(), value, buffer,
                           at, loops, picks);
    };
  }

  Write planReport(AssertOp op, const Shape &index, Scope &scope) {
    Scalars values = evaluate(op.getOperands(), index, scope);
    return [=](OpBuilder &builder, Value buffer) {
      ReportOp::create(builder, op->getLoc(), values[0], values[1], buffer);
    };
  }

  Value addBuffer(Value tensor, BufferRole role) {
    roles.push_back(static_cast<int32_t>(role));
    Shape shape = role == BufferRole::Status ? Shape{2}
                                             : facts.simplify(getShape(tensor));
    return body->addArgument(
        SizedTensorType::get(shape, getTensorType(tensor).getElementType()),
        tensor.getLoc());
  }

  //===--------------------------------------------------------------------===//
  // Elements
  //===--------------------------------------------------------------------===//

  Value evaluate(Value tensor, const Shape &index, Scope &scope) {
    auto home = partition.homes.find(tensor);
    if (home != partition.homes.end() && home->second.group != group) {
      Shape stored = index;
      if (std::optional<unsigned> part = home->second.part)
        stored.push_back(*part);
      return load(home->second.stored, stored, scope);
    }
    auto result = dyn_cast<OpResult>(tensor);
    if (!result)
      return load(tensor, index, scope);

    auto hoisted = partition.hoisted.find(result.getOwner());
    if (hoisted == partition.hoisted.end())
      return recall(result, index, scope);
    OpBuilder::InsertionGuard guard(root->builder);
    if (&scope != root)
      root->builder.setInsertionPoint(body->findAncestorOpInBlock(
          *scope.builder.getBlock()->getParentOp()));
    return recall(
        result,
        substitute(hoisted->second, bindLoops(getDomainLoops(work), point)),
        *root);
  }

  /// Computes an element, unless the scope has it.
  Value recall(OpResult result, const Shape &index, Scope &scope) {
    std::pair<const void *, Shape> key(result.getOwner(), index);
    auto found = scope.computed.find(key);
    if (found == scope.computed.end()) {
      Scalars scalars = compute(result.getOwner(), index, scope);
      found = scope.computed.emplace(key, scalars).first;
    }
    return found->second[result.getResultNumber()];
  }

  Scalars evaluate(ValueRange tensors, const Shape &index, Scope &scope) {
    return Scalars(llvm::map_range(
        tensors, [&](Value tensor) { return evaluate(tensor, index, scope); }));
  }

  static BufferRole getRole(Value tensor) {
    if (isScalarArgument(tensor))
      return BufferRole::Scalar;
    if (!isCallersTensor(tensor))
      return BufferRole::In;
    return isCallersPairs(tensor) ? BufferRole::StridedPairs
                                  : BufferRole::Strided;
  }

  Value load(Value tensor, const Shape &index, Scope &scope) {
    Value &buffer = inputs[tensor];
    if (!buffer)
      buffer = addBuffer(tensor, getRole(tensor));
    if (getRole(tensor) == BufferRole::StridedPairs)
      refiner.suggestUnrolling(index.back(), 1);
    for (const SizeExpr &position : index)
      refiner.suggestSplitting(position);
    return LoadOp::create(scope.builder, tensor.getLoc(), buffer, index);
  }

  Shape simplify(ArrayRef<SizeExpr> index, const Scope &scope) {
    Shape result = scope.facts.simplify(index);
    tooComplex |= !llvm::all_of(result, std::mem_fn(&SizeExpr::isValid));
    return result;
  }

  Scalars compute(Operation *op, const Shape &index, Scope &scope) {
    return TypeSwitch<Operation *, Scalars>(op)
        .Case([&](MapOp map) {
          return inlineRegion(map.getBody(),
                              evaluate(map.getInputs(), index, scope), scope);
        })
        .Case([&](ViewOpInterface view) {
          return evaluate(view->getOperands(),
                          simplify(view.getSourceIndex(index), scope), scope);
        })
        .Case([&](IndexOp source) -> Scalars {
          SizeExpr value = simplify(source.getMap().apply(index), scope)[0];
          refiner.suggestSplitting(value);
          return {PositionOp::create(scope.builder, op->getLoc(), value)};
        })
        .Case([&](DeinterleaveOp pairs) {
          Scalars parts;
          for (int64_t part : {0, 1}) {
            Shape at = index;
            at.push_back(part);
            parts.push_back(evaluate(pairs.getSource(), at, scope));
          }
          return parts;
        })
        .Case([&](InterleaveOp pairs) -> Scalars {
          refiner.suggestUnrolling(index.back(), 1);
          Shape at(index.begin(), index.end() - 1);
          return {choose(op, index.back(), {0, 1}, 0, scope,
                         [&](size_t part, Scope &inner) {
                           return evaluate(op->getOperand(part), at, inner);
                         })};
        })
        .Case([&](ConcatOp concat) -> Scalars {
          return {computeConcat(concat, index, scope)};
        })
        .Case([&](ReduceOp reduce) {
          return computeReduce(reduce, index, scope);
        })
        .Case([&](ScanOp scan) { return computeScan(scan, index, scope); })
        .Case([&](GatherOp gather) -> Scalars {
          return {computeGather(gather, index, scope)};
        });
  }

  /// Names for the indices into these axes of a tensor, with their extents.
  Loops namePicks(Value tensor, ArrayRef<int64_t> axes, const Scope &scope) {
    Loops loops;
    for (int64_t axis : axes)
      loops.push_back({"#g" + std::to_string(scope.named + loops.size()),
                       facts.simplify(getShape(tensor)[axis])});
    return loops;
  }

  Value computeGather(GatherOp op, const Shape &index, Scope &scope) {
    Scalars picks = evaluate(op.getIndices(), index, scope);
    Loops loops = namePicks(op.getSource(), op.getAlong(), scope);
    auto lookup = LookupOp::create(scope.builder, op.getLoc(),
                                   op.getType().getScalarType(), loops, picks);
    Scope inner(lookup.getBody(), scope);
    inner.named += loops.size();
    inner.facts.addLoops(loops);
    Shape at =
        getPickedIndex(op.getAlong(), op.getKeep(), index, getIndices(loops));
    YieldOp::create(inner.builder, op.getLoc(),
                    evaluate(op.getSource(), at, inner));
    return lookup.getResult(0);
  }

  Scalars computeScan(ScanOp op, const Shape &index, Scope &scope) {
    Scalars values = evaluate(op.getInputs(), index, scope);
    const SizeExpr &scanLoop = refiner.getScanLoop();
    if (scanLoop == 0) // The axis has one element.
      return values;
    auto prefix = PrefixOp::create(scope.builder, op.getLoc(),
                                   TypeRange(ValueRange(values)), values,
                                   scanLoop, op.getIdentity());
    IRMapping mapping;
    op.getCombiner().cloneInto(&prefix.getCombiner(), mapping);
    return prefix.getResults();
  }

  static Scalars inlineRegion(Region &region, ValueRange arguments,
                              Scope &scope) {
    IRMapping mapping;
    mapping.map(region.getArguments(), arguments);
    for (Operation &op : region.front().without_terminator())
      scope.builder.clone(op, mapping);
    return Scalars(llvm::map_range(getYielded(region),
                                   [&](Value v) { return mapping.lookup(v); }));
  }

  /// Computes the piece that holds `position`, by binary search among the
  /// pieces' `starts`. The first of them is that of piece number `first`.
  Value choose(Operation *op, const SizeExpr &position,
               ArrayRef<SizeExpr> starts, size_t first, Scope &scope,
               function_ref<Value(size_t, Scope &)> computePiece) {
    if (starts.size() == 1)
      return computePiece(first, scope);
    size_t half = starts.size() / 2;
    auto chooseSide = [&](bool below, Scope &inner) {
      return below ? choose(op, position, starts.take_front(half), first, inner,
                            computePiece)
                   : choose(op, position, starts.drop_front(half), first + half,
                            inner, computePiece);
    };
    if (scope.facts.provesNonNegative(starts[half] - 1 - position))
      return chooseSide(true, scope);
    if (scope.facts.provesNonNegative(position - starts[half]))
      return chooseSide(false, scope);

    refiner.suggestSplitting(position);
    Predicate isBelow = Predicate::less(position, starts[half]);
    auto branch = BranchOp::create(
        scope.builder, op->getLoc(),
        getTensorType(op->getResult(0)).getScalarType(), isBelow);
    for (bool below : {true, false}) {
      Scope inner(branch->getRegion(below ? 0 : 1), scope);
      inner.facts.assume(below ? isBelow : !isBelow);
      YieldOp::create(inner.builder, op->getLoc(), chooseSide(below, inner));
    }
    return branch.getResult(0);
  }

  Value computeConcat(ConcatOp op, const Shape &index, Scope &scope) {
    Shape sizes, starts;
    for (Value piece : op.getPieces()) {
      starts.push_back(sizes.empty() ? 0 : starts.back() + sizes.back());
      sizes.push_back(facts.simplify(getShape(piece)[op.getAxis()]));
    }
    const SizeExpr &position = index[op.getAxis()];
    if (llvm::all_equal(sizes))
      refiner.suggestUnrolling(position, sizes[0]);
    return choose(op, position, starts, 0, scope,
                  [&](size_t piece, Scope &inner) {
                    Shape at = index;
                    at[op.getAxis()] = position - starts[piece];
                    return evaluate(op.getPieces()[piece], at, inner);
                  });
  }

  Scalars computeReduce(ReduceOp op, const Shape &index, Scope &scope) {
    Shape sizes = facts.simplify(getReducedSizes(op));
    auto types = llvm::to_vector(TypeRange(
        op.getCombiner().getArguments().take_front(op.getNumResults())));
    auto getElement = [&](ArrayRef<SizeExpr> at, Scope &inner) {
      return evaluate(op.getInputs(), getOperandIndex(op, index, at), inner);
    };

    // The constraints too can make a reduction this short.
    int64_t length =
        getUnrolledLength(op).value_or(product(sizes) == 1 ? 1 : -1);
    if (length >= 0) {
      Scalars total;
      for (int64_t k = 0; k < length; ++k) {
        llvm::append_range(total, getElement(delinearize(k, sizes), scope));
        if (k > 0)
          total = inlineRegion(op.getCombiner(), total, scope);
      }
      if (length == 0)
        for (auto [type, number] : llvm::zip_equal(types, op.getIdentity()))
          total.push_back(arith::ConstantOp::create(
              scope.builder, op.getLoc(), getScalarAttr(type, number)));
      return total;
    }

    const IterationSpace &space = refiner.getFoldSpace(op, sizes);
    auto fold = FoldOp::create(scope.builder, op.getLoc(), types,
                               Loops(space.getLoops()), op.getIdentity());
    IRMapping mapping;
    op.getCombiner().cloneInto(&fold.getCombiner(), mapping);
    Scope inner(fold.getBody(), scope);
    inner.facts.addLoops(space.getLoops());
    Scalars total;
    for (const Shape &position : space.getPositions()) {
      llvm::append_range(total, getElement(position, inner));
      if (total.size() > types.size())
        total = inlineRegion(op.getCombiner(), total, inner);
    }
    YieldOp::create(inner.builder, op.getLoc(), total);
    return fold.getResults();
  }

  const Partition &partition;
  unsigned group;
  const Group &work;
  const Facts &facts;
  Refiner refiner;
  bool tooComplex = false;

  Block *body = nullptr;
  Scope *root = nullptr;
  /// The position in the group's domain that is being written.
  Shape point;
  llvm::MapVector<Value, Value> inputs;
  SmallVector<int32_t> roles;
};
} // namespace

FailureOr<FusedKernel> argand::buildKernel(const Partition &partition,
                                           unsigned group) {
  return KernelBuilder(partition, group).run();
}
