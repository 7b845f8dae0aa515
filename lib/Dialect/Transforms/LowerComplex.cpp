//===- LowerComplex.cpp - Complex tensors as pairs of real ones -----------===//

#include "argand/Dialect/IR/Ops.h"
#include "argand/Dialect/Transforms/Passes.h"
#include "argand/Dialect/Transforms/Patterns.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_LOWERCOMPLEXPASS
#include "argand/Dialect/Transforms/Passes.h.inc"
} // namespace argand

static bool isComplexTensor(Type type) {
  auto tensor = dyn_cast<SizedTensorType>(type);
  return tensor && tensor.isComplex();
}

bool argand::usesComplexTensors(Operation *op) {
  TypeRange inputs = op->getOperandTypes(), results = op->getResultTypes();
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    inputs = function.getArgumentTypes();
    results = function.getResultTypes();
  }
  return llvm::any_of(inputs, isComplexTensor) ||
         llvm::any_of(results, isComplexTensor);
}

ComplexTypeConverter::ComplexTypeConverter() {
  addConversion([](Type type, SmallVectorImpl<Type> &parts) {
    if (isComplexTensor(type))
      parts.append(2, cast<SizedTensorType>(type).getPartType());
    else
      parts.push_back(type);
    return success();
  });
}

/// The types with which values cross a function's boundary.
static SmallVector<Type> getBoundaryTypes(TypeRange types) {
  return llvm::map_to_vector(types, [](Type type) -> Type {
    return isComplexTensor(type) ? cast<SizedTensorType>(type).getPairsType()
                                 : type;
  });
}

static SmallVector<Value> leaveFunction(OpBuilder &builder, Location location,
                                        ArrayRef<ValueRange> operands) {
  return llvm::map_to_vector(operands, [&](ValueRange parts) -> Value {
    if (parts.size() == 1)
      return parts[0];
    return InterleaveOp::create(builder, location, parts[0], parts[1]);
  });
}

/// Gives values that have crossed a boundary the types that their users expect.
static SmallVector<Value> enterFunction(OpBuilder &builder, ValueRange values,
                                        TypeRange types) {
  SmallVector<Value> entered(values);
  for (auto [value, type] : llvm::zip_equal(entered, types))
    if (isComplexTensor(type))
      value = ViewAsComplexOp::create(builder, value.getLoc(), value);
  return entered;
}

namespace {
struct LowerSignature : OpConversionPattern<func::FuncOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::FuncOp op, OneToNOpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    FunctionType old = op.getFunctionType();
    rewriter.modifyOpInPlace(op, [&] {
      op.setType(rewriter.getFunctionType(getBoundaryTypes(old.getInputs()),
                                          getBoundaryTypes(old.getResults())));
      StringRef marker = ArgandDialect::complexAttrName;
      for (auto [number, type] : llvm::enumerate(old.getInputs()))
        if (isComplexTensor(type))
          op.setArgAttr(number, marker, rewriter.getUnitAttr());
      for (auto [number, type] : llvm::enumerate(old.getResults()))
        if (isComplexTensor(type))
          op.setResultAttr(number, marker, rewriter.getUnitAttr());
    });
    if (op.isExternal())
      return success();

    Block *body = &op.front();
    auto locations = llvm::map_to_vector(
        body->getArguments(), [](BlockArgument a) { return a.getLoc(); });
    Block *entry = rewriter.createBlock(body, op.getArgumentTypes(), locations);
    rewriter.mergeBlocks(
        body, entry,
        enterFunction(rewriter, entry->getArguments(), old.getInputs()));
    return success();
  }
};

struct LowerReturn : OpConversionPattern<func::ReturnOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::ReturnOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<func::ReturnOp>(
        op, leaveFunction(rewriter, op.getLoc(), adaptor.getOperands()));
    return success();
  }
};

struct LowerCall : OpConversionPattern<func::CallOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::CallOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto call = func::CallOp::create(
        rewriter, op.getLoc(), op.getCallee(),
        getBoundaryTypes(op.getResultTypes()),
        leaveFunction(rewriter, op.getLoc(), adaptor.getOperands()));
    rewriter.replaceOp(
        op, enterFunction(rewriter, call.getResults(), op.getResultTypes()));
    return success();
  }
};

struct LowerViewAsReal : OpConversionPattern<ViewAsRealOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ViewAsRealOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOp(
        op, leaveFunction(rewriter, op.getLoc(), adaptor.getOperands()));
    return success();
  }
};

struct LowerViewAsComplex : OpConversionPattern<ViewAsComplexOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ViewAsComplexOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto parts =
        DeinterleaveOp::create(rewriter, op.getLoc(), adaptor.getSource()[0]);
    rewriter.replaceOpWithMultiple(op, {parts.getResults()});
    return success();
  }
};

/// An op that only moves or adds elements is applied to each part, with its
/// axes and indices as they are.
struct LowerEachPart : ConversionPattern {
  LowerEachPart(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), 1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<ViewOpInterface, ConcatOp, GatherOp, ScatterOp>(op))
      return failure();
    SmallVector<Value> results;
    for (unsigned part : {0U, 1U}) {
      OperationState state(op->getLoc(), op->getName());
      for (ValueRange parts : operands)
        state.addOperands(part == 0 ? parts.front() : parts.back());
      state.addTypes(getTensorType(op->getResult(0)).getPartType());
      state.addAttributes(op->getAttrDictionary().getValue());
      results.push_back(rewriter.create(state)->getResult(0));
    }
    rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }
};

struct LowerComplexPass : argand::impl::LowerComplexPassBase<LowerComplexPass> {
  void runOnOperation() override {
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal(
        [](Operation *op) { return !usesComplexTensors(op); });
    ComplexTypeConverter converter;
    RewritePatternSet patterns(&getContext());
    populateLowerComplexPatterns(converter, patterns);
    if (failed(
            convertWithoutFolding(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void argand::populateLowerComplexPatterns(const TypeConverter &converter,
                                          RewritePatternSet &patterns) {
  populateFormulaPatterns(converter, patterns);
  patterns.add<LowerSignature, LowerReturn, LowerCall, LowerViewAsReal,
               LowerViewAsComplex, LowerEachPart>(converter,
                                                  patterns.getContext());
}

LogicalResult argand::convertWithoutFolding(Operation *root,
                                            const ConversionTarget &target,
                                            RewritePatternSet patterns) {
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}
