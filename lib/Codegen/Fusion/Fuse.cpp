//===- Fuse.cpp - Replacing a function's ops by launches of kernels -------===//

#include "KernelBuilder.h"
#include "argand/Codegen/Passes.h"
#include "argand/Dialect/Transforms/Constraints.h"
#include "argand/Dialect/Transforms/Patterns.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_FUSEPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

static LogicalResult checkFusible(func::FuncOp function) {
  auto isTensor = [](Type type) { return isa<SizedTensorType>(type); };
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), isTensor))
    return function.emitError("only a function of one block over "
                              "!argand.tensor values can be compiled");
  if (usesComplexTensors(function))
    return function.emitError("run --argand-lower-complex before fusing");
  for (Operation &op : function.front().without_terminator()) {
    if (usesComplexTensors(&op))
      return op.emitError("run --argand-lower-complex before fusing");
    if (isa<MapOp, ReduceOp, IndexOp, ViewOpInterface, ConcatOp, InterleaveOp,
            DeinterleaveOp, RequireOp>(op))
      continue;
    InFlightDiagnostic error = op.emitOpError("cannot be put in a kernel");
    if (isa_and_present<ArgandDialect>(op.getDialect()))
      error << "; run --argand-decompose first";
    return error;
  }
  return success();
}

/// A word for what the kernel mostly does.
static StringRef describe(KernelOp kernel) {
  StringRef word = "copy";
  kernel.getBody()->walk([&](Operation *op) {
    if (isa<FoldOp>(op))
      word = "reduce";
    else if (word == "copy" && !isa<ArgandDialect>(op->getDialect()))
      word = "map";
  });
  return word;
}

static Value castTo(OpBuilder &builder, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return CastOp::create(builder, tensor.getLoc(), type, tensor);
}

namespace {
struct FusePass : argand::impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    kernels.clear();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      // A function with launches has been fused already.
      if (function.isExternal() || !function.getOps<LaunchOp>().empty())
        continue;
      if (failed(checkFusible(function)) || failed(fuse(function, symbols)))
        return signalPassFailure();
    }
  }

  /// Adds the kernel to the module, unless an equal one is there.
  KernelOp intern(OwningOpRef<KernelOp> kernel, func::FuncOp function,
                  SymbolTable &symbols) {
    for (KernelOp other : kernels)
      if (other.getLoopsAttr() == kernel->getLoopsAttr() &&
          other.getRolesAttr() == kernel->getRolesAttr() &&
          other.getSymbolsAttr() == kernel->getSymbolsAttr() &&
          OperationEquivalence::isRegionEquivalentTo(
              &other.getRegion(), &kernel->getRegion(),
              OperationEquivalence::IgnoreLocations))
        return other;
    kernel->setSymName((describe(*kernel) + "_" + Twine(kernels.size())).str());
    kernels.push_back(kernel.release());
    symbols.insert(kernels.back(), function->getIterator());
    ++numKernels;
    return kernels.back();
  }

  LogicalResult fuse(func::FuncOp function, SymbolTable &symbols) {
    Block &body = function.front();
    Facts facts = getFacts(body);
    Partition plan = partition(body, facts);
    auto order = llvm::to_vector(llvm::seq<unsigned>(plan.groups.size()));
    llvm::sort(order, [&](unsigned a, unsigned b) {
      return std::pair(plan.groups[b].stage, a) <
             std::pair(plan.groups[a].stage, b);
    });

    auto replaced =
        llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
    Operation *returnOp = body.getTerminator();
    OpBuilder builder(returnOp);
    DenseMap<Value, Value> buffers;
    for (unsigned group : order) {
      ArrayRef<Output> outputs = plan.groups[group].outputs;
      if (outputs.empty())
        continue;
      FailureOr<FusedKernel> fused = buildKernel(plan, group, facts);
      if (failed(fused))
        return failure();
      canonicalize(*fused);
      Location location = fused->kernel->getLoc();
      KernelOp kernel = intern(std::move(fused->kernel), function, symbols);

      Substitution sizes = kernel.bindSymbols(fused->sizes);
      auto types =
          llvm::map_to_vector(kernel.getBuffers(), [&](Value v) -> Type {
            return SizedTensorType::get(substitute(getShape(v), sizes),
                                        getTensorType(v).getElementType());
          });
      SmallVector<Value> inputs;
      for (auto [input, type] : llvm::zip(fused->inputs, types))
        inputs.push_back(
            castTo(builder, buffers.lookup_or(input, input), type));
      auto launch = LaunchOp::create(builder, location,
                                     ArrayRef(types).drop_front(inputs.size()),
                                     kernel.getSymName(), fused->sizes, inputs);
      ++numLaunches;

      for (auto [output, buffer] :
           llvm::zip_equal(outputs, launch.getResults())) {
        // The caller's tensors are read where they are, not from their copies.
        if (!isa<BlockArgument>(output.value))
          buffers.try_emplace(output.value, buffer);
        if (std::optional<unsigned> result = output.result)
          returnOp->setOperand(*result,
                               castTo(builder, buffer, output.value.getType()));
      }
    }
    for (Operation *op : llvm::reverse(replaced))
      if (!isa<RequireOp>(op))
        op->erase();
    return success();
  }

  SmallVector<KernelOp> kernels;
};
} // namespace
