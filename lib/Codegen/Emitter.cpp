//===- Emitter.cpp - Index arithmetic, scalar ops, branches and folds -----===//

#include "Emitter.h"

#include "argand/Codegen/Cost.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

LogicalResult argand::checkNameIsFree(ModuleOp module, StringRef name) {
  if (Operation *holder = module.lookupSymbol(name))
    return holder->emitError("the kernels need the name '") << name << "'";
  return success();
}

std::string argand::getEntryName(KernelOp kernel, StringRef variant) {
  // A linker and PTX take fewer characters than a symbol may have.
  std::string name;
  for (char c : kernel.getSymName())
    name += llvm::isAlnum(c) || c == '_'
                ? std::string(1, c)
                : "$" + llvm::utohexstr(static_cast<unsigned char>(c));
  return ("argand_" + name + "_" + variant).str();
}

int32_t argand::getNaturalAlignment(KernelOp kernel, BlockArgument buffer) {
  bool isComplex =
      kernel.getRole(buffer.getArgNumber()) == BufferRole::StridedPairs;
  return static_cast<int32_t>(Access{buffer}.getElementBytes() << isComplex);
}

VariantAttr argand::describeVariant(const Indexing &indexing, StringRef name,
                                    ArrayRef<int32_t> alignment,
                                    const Predicate &condition,
                                    const SizeExpr &work, unsigned blockSize) {
  KernelOp kernel = indexing.getKernel();
  Builder b(kernel);
  return VariantAttr::get(
      b.getContext(), b.getStringAttr(name),
      b.getStringAttr(getEntryName(kernel, name)),
      b.getDenseI32ArrayAttr(indexing.getLayout().denseFrom),
      b.getDenseI32ArrayAttr(alignment), indexing.getLayout().signs, condition,
      work, getCost(kernel), blockSize);
}

Emitter::Emitter(const Indexing &indexing, bool hasBF16)
    : indexing(indexing), kernel(indexing.getKernel()),
      builder(kernel.getLoc(), kernel.getContext()), hasBF16(hasBF16) {}

Frame Emitter::bindParameters(ValueRange parameters) {
  Frame frame;
  for (auto [parameter, value] : llvm::zip_equal(
           getParameters(kernel, indexing.getLayout()), parameters)) {
    switch (parameter.kind) {
    case KernelParameter::Kind::Address:
      addresses.push_back(value);
      break;
    case KernelParameter::Kind::Size:
      frame.symbols[kernel.getSymbols()[parameter.number].str()] = value;
      break;
    case KernelParameter::Kind::Stride:
      frame.symbols[Indexing::getStrideName(parameter.number, parameter.axis)] =
          kernel.getRole(parameter.number) == BufferRole::StridedPairs
              ? apply<arith::ShRSIOp>(value, getIndex(1))
              : value;
      break;
    case KernelParameter::Kind::Signs:
      signs[parameter.number] = value;
      break;
    }
  }
  return frame;
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

Type Emitter::getVectorType(Type element, unsigned lanes) {
  return lanes == 1 ? element : VectorType::get(lanes, element);
}

Type Emitter::getRegisterType(Type scalar, unsigned lanes) {
  return getVectorType(isWidened(scalar) ? builder.getF32Type() : scalar,
                       lanes);
}

unsigned Emitter::getLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 1;
}

Value Emitter::spread(Value value, unsigned lanes) {
  if (getLanes(value) == lanes)
    return value;
  return builder.createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, value.getType()), value);
}

Value Emitter::getIndex(int64_t value) {
  return arith::ConstantOp::create(builder, builder.getI64IntegerAttr(value));
}

Value Emitter::getConstant(TypedAttr value, unsigned lanes) {
  if (isWidened(value.getType()))
    value = getScalarAttr(builder.getF32Type(), value);
  return spread(arith::ConstantOp::create(builder, value), lanes);
}

Value Emitter::getLaneNumbers(Type type, unsigned lanes) {
  SmallVector<Attribute> numbers;
  for (unsigned lane = 0; lane < lanes; ++lane)
    numbers.push_back(builder.getIntegerAttr(type, lane));
  return arith::ConstantOp::create(
      builder, DenseElementsAttr::get(VectorType::get(lanes, type), numbers));
}

Value Emitter::getMask(Value count, unsigned lanes) {
  Type i32 = builder.getI32Type();
  return arith::CmpIOp::create(
      builder, arith::CmpIPredicate::slt, getLaneNumbers(i32, lanes),
      spread(arith::TruncIOp::create(builder, i32, count), lanes));
}

//===----------------------------------------------------------------------===//
// Index arithmetic
//===----------------------------------------------------------------------===//

Value Emitter::emitAtom(const Atom &atom, const Frame &frame) {
  if (atom.isSymbol())
    return frame.symbols.lookup(atom.getName());
  Value a = emitSize(atom.getLhs(), frame), b = emitSize(atom.getRhs(), frame);
  if (!atom.isDivision())
    return atom.getKind() == Atom::Kind::Min ? apply<arith::MinSIOp>(a, b)
                                             : apply<arith::MaxSIOp>(a, b);
  bool isMod = atom.getKind() == Atom::Kind::Mod;
  if (indexing.getFacts().provesNonNegative(atom.getLhs()) &&
      indexing.getFacts().provesNonNegative(atom.getRhs()))
    return isMod ? apply<arith::RemUIOp>(a, b) : apply<arith::DivUIOp>(a, b);
  Value quotient = apply<arith::FloorDivSIOp>(a, b);
  return isMod ? apply<arith::SubIOp>(a, apply<arith::MulIOp>(quotient, b))
               : quotient;
}

Value Emitter::emitSize(const SizeExpr &expr, const Frame &frame) {
  Value sum = getIndex(0);
  for (const Term &term : expr.getTerms()) {
    Value value = getIndex(term.coefficient);
    for (const Atom &atom : llvm::reverse(term.factors))
      value = apply<arith::MulIOp>(emitAtom(atom, frame), value);
    sum = apply<arith::AddIOp>(value, sum);
  }
  return sum;
}

/// The expression's value in each lane.
Value Emitter::emitLaneSizes(const SizeExpr &expr, const Frame &frame) {
  if (!frame.variesByLane(expr))
    return emitSize(expr, frame);
  Value numbers = getLaneNumbers(builder.getI64Type(), frame.lanes);
  // The steps from lane to lane can then leave the loop.
  if (std::optional<SizeExpr> slope = expr.getSlope(frame.laneLoop->name))
    return apply<arith::AddIOp>(
        emitSize(expr, frame),
        apply<arith::MulIOp>(numbers, emitSize(*slope, frame)));
  Frame each;
  each.symbols = frame.symbols;
  Value &index = each.symbols[frame.laneLoop->name];
  index = apply<arith::AddIOp>(index, numbers);
  return emitSize(expr, each);
}

Value Emitter::emitPredicate(const Predicate &predicate, const Frame &frame) {
  using Kind = Predicate::Kind;
  Kind kind = predicate.getKind();
  if (predicate.isComparison()) {
    Value value = emitLaneSizes(predicate.getExpr(), frame);
    auto relation = arith::CmpIPredicate::sge;
    if (kind != Kind::NonNegative)
      relation = kind == Kind::Zero ? arith::CmpIPredicate::eq
                                    : arith::CmpIPredicate::ne;
    return arith::CmpIOp::create(builder, relation, value,
                                 spread(getIndex(0), getLanes(value)));
  }
  Value result = getConstant(builder.getBoolAttr(kind == Kind::All), 1);
  for (const Predicate &part : predicate.getParts()) {
    Value holds = emitPredicate(part, frame);
    result = kind == Kind::All ? apply<arith::AndIOp>(holds, result)
                               : apply<arith::OrIOp>(holds, result);
  }
  return result;
}

void Emitter::bindPosition(Value position, ArrayRef<Loop> loops, Frame &frame) {
  Type type = position.getType(), i64 = builder.getI64Type();
  for (const Loop &loop : llvm::reverse(loops)) {
    Value index = position;
    if (&loop != loops.begin()) {
      Value extent = emitSize(loop.extent, frame);
      if (type != i64)
        extent = builder.createOrFold<arith::TruncIOp>(type, extent);
      index = apply<arith::RemUIOp>(position, extent);
      position = apply<arith::DivUIOp>(position, extent);
    }
    frame.symbols[loop.name] =
        type == i64 ? index : arith::ExtUIOp::create(builder, i64, index);
  }
}

//===----------------------------------------------------------------------===//
// Scalar ops
//===----------------------------------------------------------------------===//

/// Rounds to nearest, ties to even. The carry would turn some NaNs into other
/// values, so those are replaced.
Value Emitter::roundToBF16(Value value) {
  Type words = getVectorType(builder.getI32Type(), getLanes(value));
  auto word = [&](uint32_t bits) {
    return getConstant(builder.getI32IntegerAttr(static_cast<int32_t>(bits)),
                       getLanes(value));
  };
  Value bits = arith::BitcastOp::create(builder, words, value);
  Value odd =
      apply<arith::AndIOp>(apply<arith::ShRUIOp>(bits, word(16)), word(1));
  Value sum =
      apply<arith::AddIOp>(apply<arith::AddIOp>(bits, word(0x7FFF)), odd);
  Value isNaN =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, value, value);
  Value rounded =
      arith::SelectOp::create(builder, isNaN, word(0x7FC00000), sum);
  return arith::BitcastOp::create(
      builder, value.getType(),
      apply<arith::AndIOp>(rounded, word(0xFFFF0000)));
}

Emitter::Values Emitter::rebuild(Operation *op, ValueRange operands,
                                 TypeRange types) {
  OperationState state(op->getLoc(), op->getName(), operands, types,
                       op->getAttrDictionary().getValue());
  return builder.create(state)->getResults();
}

Emitter::Values Emitter::emitArithmetic(Operation *op, const Frame &frame) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return {getConstant(constant.getValue(), 1)};
  unsigned lanes = 1;
  for (Value operand : op->getOperands())
    lanes = std::max(lanes, getLanes(frame.values.at(operand)));
  Values operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return spread(frame.values.at(operand), lanes);
  });
  auto types = llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
    return getRegisterType(type, lanes);
  });

  Values results;
  if (isa<arith::ExtFOp, arith::TruncFOp>(op) &&
      operands[0].getType() == types[0]) {
    results = operands;
  } else if (isa<arith::BitcastOp>(op) &&
             (isWidened(op->getOperand(0).getType()) ||
              isWidened(op->getResult(0).getType()))) {
    return {fromBits(toBits(operands[0], op->getOperand(0).getType()),
                     op->getResult(0).getType())};
  } else {
    results = rebuild(op, operands, types);
  }
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    if (isWidened(type) && !isa<arith::SelectOp>(op))
      result = roundToBF16(result);
  return results;
}

void Emitter::emitOps(Block &block, Frame &frame,
                      function_ref<bool(Operation *)> filter) {
  for (Operation &op : block) {
    if (isa<YieldOp>(op) || (filter && !filter(&op)))
      continue;
    builder.setLoc(op.getLoc());
    if (isa<LoadOp, StoreOp>(op)) {
      const Access &access = indexing.getAccess(&op);
      if (access.isLoad() && access.members.front().op == &op)
        emitLoad(access, frame);
      else if (!access.isLoad() && access.members.back().op == &op)
        emitStore(access, frame);
      continue;
    }
    Values results;
    if (auto position = dyn_cast<PositionOp>(op))
      results = {
          emitLaneSizes(indexing.collapse(position.getValue(), &op), frame)};
    else if (auto branch = dyn_cast<BranchOp>(op))
      results = emitBranch(branch, frame);
    else if (auto fold = dyn_cast<FoldOp>(op))
      results = emitFold(fold, frame);
    else
      results = emitArithmetic(&op, frame);
    for (auto [old, value] : llvm::zip_equal(op.getResults(), results))
      frame.values[old] = value;
  }
}

Emitter::Values Emitter::emitRegion(Region &region, Frame frame) {
  emitOps(region.front(), frame);
  return llvm::map_to_vector(getYielded(region), [&](Value value) {
    return spread(frame.values.at(value), frame.lanes);
  });
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::emitBranch(BranchOp branch, const Frame &frame) {
  Value condition =
      emitPredicate(branch.getCondition().mapSizes([&](const SizeExpr &expr) {
        return indexing.collapse(expr, branch);
      }),
                    frame);
  auto types = llvm::map_to_vector(branch.getResultTypes(), [&](Type type) {
    return getRegisterType(type, frame.lanes);
  });
  auto emitIf = [&](Value holds, function_ref<Values()> then,
                    function_ref<Values()> otherwise) -> Values {
    auto op = scf::IfOp::create(builder, types, holds, /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(op.thenBlock());
    scf::YieldOp::create(builder, then());
    builder.setInsertionPointToEnd(op.elseBlock());
    scf::YieldOp::create(builder, otherwise());
    return op.getResults();
  };
  if (getLanes(condition) == 1)
    return emitIf(
        condition, [&] { return emitRegion(branch.getThenRegion(), frame); },
        [&] { return emitRegion(branch.getElseRegion(), frame); });

  // The lanes may disagree. Each side runs, masked, if any lane takes it.
  auto emitSide = [&](Region &region, Value mask) {
    Frame masked = frame;
    masked.mask = frame.mask ? apply<arith::AndIOp>(mask, frame.mask) : mask;
    return emitIf(
        vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                    masked.mask),
        [&] { return emitRegion(region, masked); },
        [&] {
          return llvm::map_to_vector(types, [&](Type type) {
            return getConstant(builder.getZeroAttr(type), frame.lanes);
          });
        });
  };
  Values results = emitSide(branch.getThenRegion(), condition);
  Values others =
      emitSide(branch.getElseRegion(),
               apply<arith::XOrIOp>(condition,
                                    getConstant(builder.getBoolAttr(true), 1)));
  for (auto [result, other] : llvm::zip_equal(results, others))
    result = arith::SelectOp::create(builder, condition, result, other);
  return results;
}

//===----------------------------------------------------------------------===//
// Folds
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::combine(FoldOp fold, ValueRange a, ValueRange b,
                                 Frame frame) {
  for (auto [argument, value] : llvm::zip_equal(
           fold.getCombiner().getArguments(), llvm::concat<Value>(a, b)))
    frame.values[argument] = value;
  frame.lanes = getLanes(a.front());
  return emitRegion(fold.getCombiner(), std::move(frame));
}

/// Adding to one running total loses accuracy in step with the number of terms.
/// Adding up blocks of 32, then blocks of those, and so on, does not. A product
/// gains nothing from any order.
static unsigned getCascadeDepth(FoldOp fold, const Loop &loop, int64_t step) {
  bool addsFloats = llvm::any_of(getYielded(fold.getCombiner()), [](Value v) {
    auto sum = v.getDefiningOp<arith::AddFOp>();
    return sum && isa<BlockArgument>(sum.getLhs());
  });
  int64_t trips = loop.extent.getConstant().value_or(INT64_MAX) / step;
  unsigned depth = 1;
  for (; addsFloats && depth < 4 && trips > 32; trips /= 32)
    ++depth;
  return depth;
}

Emitter::Values Emitter::accumulate(FoldOp fold, const Loop &loop, Value begin,
                                    Value end, int64_t step, const Frame &frame,
                                    unsigned lanes, LoopBody body) {
  Values identity;
  for (auto [type, number] :
       llvm::zip_equal(fold.getResultTypes(), fold.getIdentity()))
    identity.push_back(getConstant(getScalarAttr(type, number), lanes));

  OpBuilder::InsertionGuard guard(builder);
  SmallVector<scf::ForOp> nest;
  for (unsigned level = getCascadeDepth(fold, loop, step); level-- > 0;) {
    Value stride = getIndex(step << (5 * level));
    nest.push_back(scf::ForOp::create(builder, begin, end, stride, identity));
    builder.setInsertionPointToEnd(nest.back().getBody());
    begin = nest.back().getInductionVar();
    if (level > 0)
      end = apply<arith::MinSIOp>(apply<arith::AddIOp>(begin, stride), end);
  }
  Values total = body(begin);
  for (scf::ForOp level : llvm::reverse(nest)) {
    builder.setInsertionPointToEnd(level.getBody());
    scf::YieldOp::create(
        builder, combine(fold, level.getRegionIterArgs(), total, frame));
    total = level.getResults();
  }
  return total;
}

Emitter::Values Emitter::emitElement(FoldOp fold, const Loop &loop, Value index,
                                     Frame frame) {
  frame.symbols[loop.name] = index;
  return emitRegion(fold.getBody(), std::move(frame));
}

Emitter::Values
Emitter::foldOuterLoops(FoldOp fold, ArrayRef<Loop> loops, const Frame &frame,
                        unsigned lanes,
                        function_ref<Values(const Frame &)> emitInnermost) {
  if (loops.size() == 1)
    return emitInnermost(frame);
  const Loop &loop = loops.front();
  return accumulate(fold, loop, getIndex(0), emitSize(loop.extent, frame), 1,
                    frame, lanes, [&](Value index) {
                      Frame inner = frame;
                      inner.symbols[loop.name] = index;
                      return foldOuterLoops(fold, loops.drop_front(), inner,
                                            lanes, emitInnermost);
                    });
}

Emitter::Values Emitter::emitFold(FoldOp fold, const Frame &frame) {
  ArrayRef<Loop> loops = indexing.getLoops(fold);
  return foldOuterLoops(fold, loops, frame, frame.lanes, [&](const Frame &in) {
    return accumulate(fold, loops.back(), getIndex(0),
                      emitSize(loops.back().extent, in), 1, in, in.lanes,
                      [&](Value index) {
                        return emitElement(fold, loops.back(), index, in);
                      });
  });
}
