//===- Emitter.cpp - Parameters, scalar ops and control flow --------------===//

#include "Emitter.h"

#include "argand/Codegen/Cost.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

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
  bool isComplex = kernel.isStridedPairs(buffer.getArgNumber());
  return static_cast<int32_t>(Access{buffer}.getElementBytes() << isComplex);
}

VariantAttr Emitter::describeVariant(StringRef name,
                                     ArrayRef<int32_t> alignment,
                                     const Predicate &condition,
                                     const SizeExpr &work, unsigned blockSize) {
  return VariantAttr::get(
      builder.getContext(), builder.getStringAttr(name),
      builder.getStringAttr(getEntryName(kernel, name)),
      builder.getDenseI32ArrayAttr(indexing.getLayout().denseFrom),
      builder.getDenseI32ArrayAttr(alignment), indexing.getLayout().signs,
      condition, work, getCost(kernel),
      Shape(llvm::map_range(divisors, std::mem_fn(&Divisor::size))), blockSize,
      derived, getPassCount(), getScratchBytes());
}

Emitter::Emitter(const Indexing &indexing, bool hasBF16)
    : indexing(indexing), kernel(indexing.getKernel()),
      builder(kernel.getLoc(), kernel.getContext()), hasBF16(hasBF16) {}

Frame Emitter::bindParameters() {
  Frame frame;
  for (KernelParameter parameter :
       getParameters(kernel, indexing.getLayout())) {
    Value value =
        addParameter(parameter.kind == KernelParameter::Kind::Address &&
                     kernel.getRole(parameter.number) != BufferRole::Scalar);
    switch (parameter.kind) {
    case KernelParameter::Kind::Address:
      addresses.push_back(value);
      break;
    case KernelParameter::Kind::Size:
      frame.symbols[kernel.getSymbols()[parameter.number].str(
          Syntax::Attribute)] = value;
      break;
    case KernelParameter::Kind::Stride:
      frame.symbols[Indexing::getStrideName(parameter.number, parameter.axis)] =
          kernel.isStridedPairs(parameter.number)
              ? apply<arith::ShRSIOp>(value, getIndex(1))
              : value;
      break;
    case KernelParameter::Kind::Signs:
      signs[parameter.number] = value;
      break;
    default:
      runLength = value;
    }
  }
  for (const Loop &size : derived)
    frame.symbols[size.name] = addParameter(false);
  pass = isCut() ? addParameter(false) : getIndex(0);
  if (isCut())
    scratch = addParameter(true);
  frame.item = frame.piece = frame.member = frame.vector = getIndex(0);
  frame.isLeader = getBool(true);
  // Combiners use these, also where the rest of the body is not emitted.
  emitOps(*kernel.getBody(), frame, llvm::IsaPred<arith::ConstantOp>);
  return frame;
}

Value Emitter::allocate(Type type, int64_t count) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  return LLVM::AllocaOp::create(
      builder, LLVM::LLVMPointerType::get(builder.getContext()), type,
      getIndex(count));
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

SmallVector<Type> Emitter::getRegisterTypes(Operation *op, unsigned lanes) {
  return llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
    return getRegisterType(type, lanes);
  });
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

Value Emitter::getBool(bool value) {
  return arith::ConstantOp::create(builder, builder.getBoolAttr(value));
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

Value Emitter::compare(arith::CmpIPredicate relation, Value a, Value b) {
  unsigned lanes = std::max(getLanes(a), getLanes(b));
  return builder.createOrFold<arith::CmpIOp>(relation, spread(a, lanes),
                                             spread(b, lanes));
}

Value Emitter::choose(Value condition, Value a, Value b) {
  unsigned lanes = std::max({getLanes(condition), getLanes(a), getLanes(b)});
  return builder.createOrFold<arith::SelectOp>(condition, spread(a, lanes),
                                               spread(b, lanes));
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
  if (auto division = dyn_cast<arith::FloorDivSIOp>(op);
      division && !division.getType().isInteger(1))
    return {emitQuotient(division, frame)};
  unsigned lanes = 1;
  for (Value operand : op->getOperands())
    lanes = std::max(lanes, getLanes(frame.values.at(operand)));
  Values operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return spread(frame.values.at(operand), lanes);
  });
  SmallVector<Type> types = getRegisterTypes(op, lanes);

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
    else if (auto lookup = dyn_cast<LookupOp>(op))
      results = emitLookup(lookup, frame);
    else if (auto prefix = dyn_cast<PrefixOp>(op))
      results = emitPrefix(prefix, frame);
    else if (auto update = dyn_cast<AccumulateOp>(op))
      emitAccumulate(update, frame);
    else if (auto report = dyn_cast<ReportOp>(op))
      emitReport(report, frame);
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
// Control flow
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::emitIf(Value condition, TypeRange types,
                                function_ref<Values()> then,
                                function_ref<Values()> otherwise) {
  if (matchPattern(condition, m_One()))
    return then();
  if (otherwise && matchPattern(condition, m_Zero()))
    return otherwise();
  auto op = scf::IfOp::create(builder, types, condition, /*addThenBlock=*/true,
                              /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(op.thenBlock());
  scf::YieldOp::create(builder, then());
  builder.setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(
      builder, otherwise ? otherwise()
                         : llvm::map_to_vector(types, [&](Type type) -> Value {
                             return arith::ConstantOp::create(
                                 builder, builder.getZeroAttr(type));
                           }));
  return op.getResults();
}

void Emitter::when(Value condition, function_ref<void()> then) {
  emitIf(condition, {}, [&] {
    then();
    return Values();
  });
}

scf::ForOp Emitter::emitFor(Value begin, Value end,
                            function_ref<void(Value)> body, int64_t step) {
  auto loop = scf::ForOp::create(builder, begin, end, getIndex(step));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
  return loop;
}

void Emitter::unroll(scf::ForOp loop, int32_t count) {
  MLIRContext *context = loop.getContext();
  auto unrolling = LLVM::LoopUnrollAttr::get(
      context, {}, Builder(context).getI32IntegerAttr(count), {}, {}, {}, {},
      {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unrolling, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

Emitter::Values Emitter::emitWhere(Value condition, Frame frame,
                                   TypeRange types,
                                   function_ref<Values(Frame &)> body) {
  if (getLanes(condition) > 1) {
    frame.mask =
        frame.mask ? apply<arith::AndIOp>(condition, frame.mask) : condition;
    condition = vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                            frame.mask);
  }
  return emitIf(condition, types, [&] { return body(frame); });
}

/// A branch of more ops than this is not worth a second copy.
static constexpr size_t maxRepeatedOps = 128;

Emitter::Values Emitter::emitBranch(BranchOp branch, const Frame &frame) {
  Predicate predicate = branch.getCondition().mapSizes(
      [&](const SizeExpr &expr) { return indexing.collapse(expr, branch); });
  SmallVector<Type> types = getRegisterTypes(branch, frame.lanes);
  auto emitTogether = [&](Value condition) {
    return emitIf(
        condition, types,
        [&] { return emitRegion(branch.getThenRegion(), frame); },
        [&] { return emitRegion(branch.getElseRegion(), frame); });
  };
  auto emitApart = [&] {
    Value condition = emitPredicate(predicate, frame);
    auto emitSide = [&](Region &region, Value taken) {
      return emitWhere(taken, frame, types, [&](Frame &masked) {
        return emitRegion(region, masked);
      });
    };
    Values results = emitSide(branch.getThenRegion(), condition);
    Values others = emitSide(branch.getElseRegion(),
                             apply<arith::XOrIOp>(condition, getBool(true)));
    for (auto [result, other] : llvm::zip_equal(results, others))
      result = choose(condition, result, other);
    return results;
  };

  bool varies = false;
  predicate.walkSizes(
      [&](const SizeExpr &expr) { varies |= frame.variesByLane(expr); });
  if (!varies)
    return emitTogether(emitPredicate(predicate, frame));
  size_t ops = 0;
  branch.walk([&](Operation *) { ++ops; });
  if (frame.mask || ops > maxRepeatedOps ||
      predicate.getKind() != Predicate::Kind::NonNegative ||
      !frame.getLaneStep(predicate.getExpr()))
    return emitApart();
  // The condition changes once along the row, so nearly every vector's ends
  // agree, and need no masks.
  Value first = emitPredicate(predicate, getLane(frame, 0));
  Value last = emitPredicate(predicate, getLane(frame, frame.lanes - 1));
  return emitIf(
      compare(arith::CmpIPredicate::eq, first, last), types,
      [&] { return emitTogether(first); }, emitApart);
}
