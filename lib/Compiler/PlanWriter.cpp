//===- PlanWriter.cpp - A function of launches as the runtime's plan ------===//

#include "PlanWriter.h"

#include "LibraryCalls.h"
#include "Lives.h"
#include "OverflowChecks.h"
#include "Pointwise.h"
#include "SizeWriter.h"
#include "Sources.h"
#include "Variants.h"
#include "argand/Codegen/HostValues.h"
#include "argand/Codegen/Indexing.h"
#include "argand/Compiler/DTypes.h"
#include "argand/Dialect/IR/Aliases.h"
#include "argand/Runtime/Memory.h"

using namespace argand;
using namespace mlir;
using runtime::BufferId;
using runtime::SizeId;
using SizeOpcode = runtime::SizeNode::Op;

namespace {
class PlanWriter {
public:
  explicit PlanWriter(func::FuncOp function) : function(function) {}

  FailureOr<runtime::Plan> run() {
    writeSignature();
    for (RaiseOp op : function.getOps<RaiseOp>()) {
      buffers[op.getStatus()] = plan.assertions.size();
      plan.assertions.push_back({op.getMessage().str(), describe(op.getLoc())});
    }
    for (Operation &op : function.front().without_terminator()) {
      if (auto constraint = dyn_cast<RequireOp>(op))
        writeConstraint(constraint.getCondition(), describe(op.getLoc()));
      else if (auto launch = dyn_cast<LaunchOp>(op))
        writeLaunch(launch);
      else if (isAlias(&op))
        alias(op.getResult(0), op.getOperand(0));
      else if (auto call = dyn_cast<LibraryOpInterface>(op);
               call && canCall(call))
        writeCall(call);
      else if (auto external = dyn_cast<ExternalOp>(op))
        writeExternal(external);
      else if (auto bind = dyn_cast<BindOp>(op))
        writeBind(bind);
      else if (!isa<RaiseOp>(op) && !feedsOnlyHost(&op))
        return op.emitOpError("cannot stand beside launches");
    }
    if (failed(writeResults()) || failed(writeAliases()))
      return failure();
    if (!sizes.isValid())
      return function.emitError("a size overflows 64 bits or is too complex");
    findPointwiseLaunches();
    addReleases(plan);
    return std::move(plan);
  }

private:
  //===--------------------------------------------------------------------===//
  // Symbols and constraints
  //===--------------------------------------------------------------------===//

  void writeConstraint(const Predicate &condition, std::string source) {
    runtime::Formula rule = sizes.getFormula(condition);
    uint32_t reads = sizes.getReads(rule.value);
    plan.constraints.push_back({std::move(rule), std::move(source), reads});
  }

  void bindToAxis(const Atom &symbol) {
    std::optional<Binding> binding =
        findBinding(function.getArgumentTypes(), symbol.getName());
    if (!binding || sizes.hasSymbol(symbol))
      return;
    SizeId value =
        sizes.getNode(SizeOpcode::InputSize, binding->argument, binding->axis);
    if (binding->offset != 0)
      value = sizes.getNode(SizeOpcode::Add, value,
                            sizes.getConstant(-binding->offset));
    if (binding->scale != 1)
      value = sizes.getNode(SizeOpcode::FloorDiv, value,
                            sizes.getConstant(binding->scale));
    sizes.addSymbol(symbol, {{}, value, binding->argument, binding->axis});
  }

  /// Whether the op is a step on the way to a size that the host computes.
  static bool feedsOnlyHost(Operation *op) {
    return isa<MapOp, IndexOp>(op) && getShape(op->getResult(0)).empty() &&
           llvm::all_of(op->getUsers(), llvm::IsaPred<MapOp, BindOp>) &&
           isHostValue(op->getResult(0));
  }

  void writeBind(BindOp op) {
    using Origin = runtime::Symbol::Origin;
    runtime::Symbol symbol;
    symbol.origin = Origin::Computed;
    std::string place = describe(op.getLoc());
    symbol.source = op.getMeaning().value_or("a size from data").str() +
                    (place.empty() ? "" : " at " + place);
    if (isScalarArgument(op.getValue())) {
      symbol.origin = Origin::Argument;
      symbol.input = buffers.at(op.getValue());
    }
    if (isHostValue(op.getValue())) {
      symbol.value = sizes.getValue(op.getValue());
    } else {
      BufferId id = buffers.at(op.getValue());
      symbol.value = sizes.getNode(SizeOpcode::Read, readCount++);
      plan.steps.emplace_back(runtime::ReadSize{id});
      firstSinceRead = plan.buffers.size();
    }
    sizes.addSymbol(op.getSymbol().getTerms()[0].factors[0], std::move(symbol));
  }

  //===--------------------------------------------------------------------===//
  // Buffers and the signature
  //===--------------------------------------------------------------------===//

  runtime::Buffer describeBuffer(Value tensor) {
    runtime::Buffer buffer{
        "", toDType(getTensorType(tensor).getElementType()), {}};
    for (const SizeExpr &size : getShape(tensor))
      buffer.shape.push_back(sizes.getFormula(size));
    buffer.isScalar = isScalarArgument(tensor);
    return buffer;
  }

  BufferId addBuffer(Value tensor) {
    plan.buffers.push_back(describeBuffer(tensor));
    return buffers[tensor] = plan.buffers.size() - 1;
  }

  BufferId addScratch(SizeId bytes) {
    plan.buffers.push_back(
        {"", runtime::DType::UInt8, {{bytes, "scratch", {}}}});
    return plan.buffers.size() - 1;
  }

  /// Whether the op names a buffer anew. Only the caller's may have gaps.
  bool isAlias(Operation *op) const {
    return isa<CastOp, ReshapeOp>(op) && buffers.contains(op->getOperand(0)) &&
           (isa<CastOp>(op) || !isCallers(buffers.at(op->getOperand(0))));
  }

  bool isCallers(BufferId id) const {
    return id < plan.inputCount || externalResults.contains(id);
  }

  void alias(Value tensor, Value other) {
    BufferId id = buffers.at(other);
    buffers[tensor] = id;
  }

  void markComplex(BufferId id) {
    runtime::Buffer &buffer = plan.buffers[id];
    buffer.shape.pop_back();
    buffer.dtype = runtime::getComplex(buffer.dtype);
  }

  void writeSignature() {
    for (Type type : function.getArgumentTypes())
      walkSizes(type, [&](const Atom &atom) {
        if (atom.isSymbol())
          bindToAxis(atom);
      });
    plan.inputCount = function.getNumArguments();
    for (BlockArgument argument : function.getArguments()) {
      BufferId id = addBuffer(argument);
      auto name = function.getArgAttrOfType<StringAttr>(
          id, ArgandDialect::nameAttrName);
      plan.buffers[id].name = name ? name.str() : "arg" + std::to_string(id);
      if (function.getArgAttr(id, ArgandDialect::contiguousAttrName))
        plan.buffers[id].isContiguous = true;
      if (function.getArgAttr(id, ArgandDialect::complexAttrName))
        markComplex(id);
    }
  }

  LogicalResult writeResults() {
    Operation *returnOp = function.front().getTerminator();
    for (auto [number, result] : llvm::enumerate(returnOp->getOperands())) {
      BufferId id = buffers.lookup(result);
      if (auto written = function.getResultAttrOfType<IntegerAttr>(
              number, ArgandDialect::writesAttrName)) {
        if (!plan.buffers[id].isWritten || id != written.getInt())
          return returnOp->emitOpError("needs a launch that writes argument ")
                 << written.getInt();
        continue;
      }
      if (id < plan.inputCount || loans.contains(id) ||
          llvm::is_contained(plan.results, id))
        return returnOp->emitOpError(
            "needs a launch of its own for each result");
      plan.results.push_back(id);
      if (isCallers(id))
        continue;
      // A library's buffer may have begun in another shape.
      if (isa_and_present<ReshapeOp, LibraryOpInterface>(
              result.getDefiningOp()))
        plan.buffers[id] = describeBuffer(result);
      if (function.getResultAttr(number, ArgandDialect::complexAttrName))
        markComplex(id);
    }
    return success();
  }

  std::vector<SizeId> getSizes(ArrayRef<SizeExpr> exprs) {
    std::vector<SizeId> ids;
    ids.reserve(exprs.size());
    for (const SizeExpr &expr : exprs)
      ids.push_back(sizes.getSize(expr));
    return ids;
  }

  LogicalResult writeAliases() {
    using Op = runtime::Alias::Step::Op;
    static_assert(static_cast<Op>(Alias::Step::Kind::Neg) == Op::Neg);
    FailureOr<std::map<unsigned, Alias>> aliases = getDetachedAliases(function);
    if (failed(aliases))
      return failure();
    for (const auto &[position, alias] : *aliases) {
      if (position > plan.results.size() + plan.aliases.size())
        return function.emitError("'argand.aliases' names too many results");
      plan.aliases.push_back({position, alias.argument, {}, alias.replaces});
      for (const Alias::Step &step : alias.steps)
        plan.aliases.back().steps.push_back(
            {static_cast<Op>(step.kind), getSizes(step.shape),
             getSizes(step.getCoefficients().value_or(Shape()))});
    }
    return success();
  }

  //===--------------------------------------------------------------------===//
  // Steps
  //===--------------------------------------------------------------------===//

  void writeLaunch(LaunchOp launch) {
    auto kernel = tables.lookupNearestSymbolFrom<KernelOp>(
        launch, launch.getKernelAttr());
    SmallVector<BufferId> ids;
    for (Value input : launch.getInputs())
      ids.push_back(buffers.lookup(input));
    bool writesInput = false;
    size_t number = kernel.getBuffers().size() - launch.getNumResults();
    for (Value result : launch.getResults()) {
      BufferRole role = kernel.getRole(number++);
      if (role <= BufferRole::Update) {
        alias(result, launch.getInputs()[number - 1]);
        plan.buffers[ids[number - 1]].isWritten = role != BufferRole::Update;
        writesInput |= role != BufferRole::Update;
        continue;
      }
      if (launch.getBorrows())
        loans.insert(addBuffer(result));
      else if (role == BufferRole::Out)
        plan.steps.emplace_back(runtime::Allocate{addBuffer(result)});
      ids.push_back(buffers.at(result));
    }

    Substitution values = kernel.bindSymbols(launch.getSizes());
    overflowChecks.add(kernel, values);
    runtime::Launch step{kernel.getSymName().str(), {}, 0};
    for (auto variant : kernel.getVariantsAttr().getAsRange<VariantAttr>()) {
      step.variants.push_back(
          describeVariant(launch, kernel, variant, ids, sizes,
                          [&](SizeId bytes) { return addScratch(bytes); }));
      step.cost = sizes.getSize(variant.getCost().substitute(values));
    }
    step.writesInput = writesInput;
    step.origins = getOrigins(launch.getLoc());
    if (launch.getBorrows())
      step.loan = {{ids[0], 0, runtime::blockAlignment}, ids[1]};
    if (isSort(kernel))
      step.rounds = {
          sizes.getSize(kernel.getLoops().back().extent.substitute(values)),
          {{ids[0], ids[2]}, {ids[1], ids[3]}}};
    if (!step.loan)
      launches.push_back({plan.steps.size(), kernel, std::move(ids)});
    plan.steps.emplace_back(std::move(step));
  }

  bool canCall(LibraryOpInterface op) const {
    return llvm::all_of(op->getOperands(), [&](Value operand) {
      return buffers.contains(operand) && !isCallers(buffers.at(operand)) &&
             (!op.overwritesOperands() || isPrivateBuffer(operand));
    });
  }

  /// Whether the first result takes the place of the last operand.
  bool worksInPlace(LibraryOpInterface op) const {
    auto transform = dyn_cast<FFTOp>(*op);
    if (!transform)
      return op.overwritesOperands();
    // The buffer may take the result's shape, which must be known by then.
    Value source = transform.getSource();
    return transform.getKind() <= Transform::Inverse &&
           isPrivateBuffer(source) && buffers.at(source) >= firstSinceRead;
  }

  void writeCall(LibraryOpInterface op) {
    runtime::LibraryCall call = describeCall(op, sizes);
    for (Value operand : op->getOperands())
      call.buffers.push_back(buffers.at(operand));
    for (OpResult result : op->getResults()) {
      if (result.getResultNumber() == 0 && worksInPlace(op))
        alias(result, op->getOperands().back());
      else
        plan.steps.emplace_back(runtime::Allocate{addBuffer(result)});
      if (result.getResultNumber() > 0 || isa<FFTOp, MatmulOp>(op))
        call.buffers.push_back(buffers.at(result));
    }
    call.origins = getOrigins(op.getLoc());
    call.workspace = addScratch(sizes.getConstant(0));
    plan.steps.emplace_back(std::move(call));
  }

  void writeExternal(ExternalOp op) {
    runtime::ExternalCall call{static_cast<uint32_t>(op.getNumber()),
                               op.getCallee().str(), getSizes(op.getSizes())};
    call.origins = getOrigins(op.getLoc());
    for (OpOperand &operand : op->getOpOperands()) {
      SizedTensorType type = getTensorType(operand.get());
      runtime::DType dtype = toDType(type.getElementType());
      bool isPairs = op.holdsPairs(operand);
      BufferId id = buffers.lookup(operand.get());
      call.operands.push_back({id, isPairs ? runtime::getComplex(dtype) : dtype,
                               getSizes(type.getShape().drop_back(isPairs))});
    }
    for (OpResult result : op.getResults()) {
      BufferId id = addBuffer(result);
      if (op.holdsPairs(result))
        markComplex(id);
      call.results.push_back(id);
      externalResults.insert(id);
    }
    plan.steps.emplace_back(std::move(call));
  }

  void findPointwiseLaunches() {
    std::vector<Life> lives = findLives(plan);
    for (const auto &[step, kernel, ids] : launches)
      std::get<runtime::Launch>(plan.steps[step]).pointwise =
          findPointwiseBuffers(kernel, ids, plan, lives);
  }

  func::FuncOp function;
  runtime::Plan plan;
  SymbolTableCollection tables;
  SizeWriter sizes{plan};
  OverflowChecks overflowChecks{plan, sizes};
  DenseMap<Value, BufferId> buffers;
  struct WrittenLaunch {
    size_t step;
    KernelOp kernel;
    SmallVector<BufferId> buffers;
  };
  std::vector<WrittenLaunch> launches;
  /// The buffers that may be the memory of a caller's tensor.
  std::set<BufferId> loans;
  std::set<BufferId> externalResults;
  int64_t readCount = 0;
  /// The first buffer to be added since a size was last read.
  BufferId firstSinceRead = 0;
};
} // namespace

FailureOr<runtime::Plan> argand::writePlan(func::FuncOp function) {
  return PlanWriter(function).run();
}
