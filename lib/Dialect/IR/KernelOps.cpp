//===- KernelOps.cpp - Fused kernels and their launches -------------------===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

Substitution KernelOp::bindSymbols(ArrayRef<SizeExpr> sizes) {
  Substitution values;
  for (auto [symbol, size] : llvm::zip_equal(getSymbols(), sizes))
    values.emplace(symbol.str(), size);
  return values;
}

static LogicalResult verifyBuffers(KernelOp kernel) {
  if (kernel.getRoles().size() != kernel.getBuffers().size() ||
      !llvm::all_of(kernel.getRoles(), [](int32_t role) {
        return role >= 0 && role <= static_cast<int32_t>(BufferRole::Out);
      }))
    return kernel.emitOpError("needs a role for each buffer");
  bool writing = false;
  for (BlockArgument buffer : kernel.getBuffers()) {
    BufferRole role = kernel.getRole(buffer.getArgNumber());
    auto type = dyn_cast<SizedTensorType>(buffer.getType());
    if (!type || type.isComplex() ||
        (role == BufferRole::StridedPairs && !type.holdsPairs()))
      return kernel.emitOpError("cannot take ")
             << buffer.getType() << " as buffer " << buffer.getArgNumber();
    if (writing && role != BufferRole::Out)
      return kernel.emitOpError("needs its 'out' buffers to come last");
    writing = role == BufferRole::Out;
  }
  return success();
}

LogicalResult KernelOp::verifyRegions() {
  if (failed(verifyBuffers(*this)))
    return failure();

  Shape symbols = getSymbols(), declared = getIndices(getLoops());
  for (const SizeExpr &symbol : symbols) {
    if (!isSymbolName(symbol.str()) || llvm::is_contained(declared, symbol))
      return emitOpError("needs distinct names for its sizes and loops");
    declared.push_back(symbol);
  }
  std::string unknown;
  auto check = [&](const Atom &atom) {
    if (atom.isSymbol() && !llvm::is_contained(symbols, SizeExpr(atom)))
      unknown = atom.getName();
  };
  walkSizes(getLoopsAttr(), check);
  for (Value buffer : getBuffers())
    walkSizes(buffer.getType(), check);
  if (!unknown.empty())
    return emitOpError("uses the unknown size '") << unknown << "'";

  WalkResult result = getRegion().walk([&](Operation *op) -> WalkResult {
    if (isScalarArithmetic(op) ||
        isa<LoadOp, StoreOp, PositionOp, BranchOp, FoldOp, YieldOp>(op))
      return WalkResult::advance();
    return op->emitOpError("cannot be in a kernel");
  });
  return failure(result.wasInterrupted());
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError("calls ") << getKernelAttr() << ", which is no kernel";
  auto fail = [&] {
    InFlightDiagnostic error = emitOpError();
    error.attachNote(kernel.getLoc()) << "the kernel is here";
    return error;
  };
  if (getSizes().size() != kernel.getSymbols().size())
    return fail() << "needs " << kernel.getSymbols().size() << " sizes";
  SmallVector<Value> buffers(getInputs());
  llvm::append_range(buffers, getResults());
  size_t outputs =
      llvm::count(kernel.getRoles(), static_cast<int32_t>(BufferRole::Out));
  if (buffers.size() != kernel.getBuffers().size() ||
      getNumResults() != outputs)
    return fail() << "needs " << kernel.getBuffers().size() - outputs
                  << " operands and " << outputs << " results";

  Substitution values = kernel.bindSymbols(getSizes());
  for (auto [number, actual, formal] :
       llvm::enumerate(buffers, kernel.getBuffers())) {
    Shape shape = substitute(getShape(formal), values);
    Type element = getTensorType(formal).getElementType();
    if (getShape(actual) != ArrayRef(shape) ||
        getTensorType(actual).getElementType() != element)
      return fail() << "needs " << toString(shape) << " of " << element
                    << " as buffer " << number << ", not " << actual.getType();
  }
  return success();
}

static LogicalResult verifyAccess(Operation *op, Value buffer, size_t indices,
                                  bool writes) {
  auto kernel = op->getParentOfType<KernelOp>();
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!kernel || !argument || argument.getOwner() != kernel.getBody() ||
      argument.getArgNumber() >= kernel.getRoles().size())
    return op->emitOpError("needs a buffer of a kernel");
  if ((kernel.getRole(argument.getArgNumber()) == BufferRole::Out) != writes)
    return op->emitOpError(writes ? "can write only to an 'out' buffer"
                                  : "cannot read an 'out' buffer");
  if (indices != getTensorType(buffer).getRank())
    return op->emitOpError("needs ")
           << getTensorType(buffer).getRank() << " indices, not " << indices;
  return success();
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getBuffer(), getIndex().size(), false);
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getBuffer(), getIndex().size(), true);
}

LogicalResult BranchOp::verifyRegions() {
  return failure(
      failed(verifyRegionTypes(*this, getThenRegion(), {}, getResultTypes())) ||
      failed(verifyRegionTypes(*this, getElseRegion(), {}, getResultTypes())));
}

LogicalResult FoldOp::verifyRegions() {
  if ((*this)->getParentOfType<FoldOp>())
    return emitOpError("cannot be inside another fold");
  if (getLoops().empty())
    return emitOpError("needs a loop");
  if (auto kernel = (*this)->getParentOfType<KernelOp>()) {
    for (const Loop &loop : getLoops()) {
      if (llvm::is_contained(getIndices(kernel.getLoops()), loop.getIndex()) ||
          llvm::is_contained(kernel.getSymbols(), loop.getIndex()))
        return emitOpError("reuses the name '") << loop.name << "'";
      for (const Loop &outer : kernel.getLoops())
        if (loop.extent.mentions(outer.name))
          return emitOpError("has an extent that depends on the loop '")
                 << outer.name << "'";
    }
  }
  return failure(
      failed(verifyRegionTypes(*this, getBody(), {}, getResultTypes())) ||
      failed(verifyCombiner(*this, getCombiner(), getIdentity(),
                            getResultTypes())));
}
