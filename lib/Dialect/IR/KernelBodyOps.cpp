//===- KernelBodyOps.cpp - What a kernel holds besides scalar arithmetic --===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

/// Checks that the buffer has one of the roles `written`, or else is only read.
static LogicalResult verifyAccess(Operation *op, Value buffer, size_t indices,
                                  ArrayRef<BufferRole> written,
                                  StringRef roleName = "") {
  auto kernel = op->getParentOfType<KernelOp>();
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!kernel || !argument || argument.getOwner() != kernel.getBody() ||
      argument.getArgNumber() >= kernel.getRoles().size())
    return op->emitOpError("needs a buffer of a kernel");
  if (!written.empty() &&
      !llvm::is_contained(written, kernel.getRole(argument.getArgNumber())))
    return op->emitOpError("can write only to ") << roleName << " buffer";
  if (written.empty() && kernel.isWritten(argument.getArgNumber()))
    return op->emitOpError("cannot read a buffer that the kernel writes");
  if (indices != getTensorType(buffer).getRank())
    return op->emitOpError("needs ")
           << getTensorType(buffer).getRank() << " indices, not " << indices;
  return success();
}

static LogicalResult verifyNewNames(Operation *op, ArrayRef<Loop> loops) {
  for (const Loop &loop : loops)
    if (!loop.name.starts_with('#') && isInScope(op, Atom(loop.name)))
      return op->emitOpError("reuses the name '") << loop.name << "'";
  return success();
}

/// For the ops that name values as indices.
template <typename Op>
static LogicalResult verifyNamedValues(Op op) {
  if (op.getLoops().size() != op.getIndices().size())
    return op.emitOpError("needs a name and an extent for each value");
  return verifyNewNames(op, op.getLoops());
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getBuffer(), getIndex().size(), {});
}

LogicalResult StoreOp::verify() {
  return verifyAccess(
      *this, getBuffer(), getIndex().size(),
      {BufferRole::Out, BufferRole::StridedOut, BufferRole::StridedPairsOut},
      "an 'out'");
}

LogicalResult AccumulateOp::verify() {
  return failure(
      failed(verifyAccess(*this, getBuffer(), getIndex().size(),
                          BufferRole::Update, "an 'update'")) ||
      failed(verifyNamedValues(*this)) ||
      failed(checkAccumulation(getLoc(), getKind(), getValue().getType())));
}

LogicalResult ReportOp::verify() {
  return verifyAccess(*this, getBuffer(), 1, BufferRole::Status, "a 'status'");
}

LogicalResult SortRowsOp::verify() {
  auto kernel = cast<KernelOp>((*this)->getParentOp());
  auto update = static_cast<int32_t>(BufferRole::Update);
  auto out = static_cast<int32_t>(BufferRole::Out);
  auto types = llvm::to_vector(kernel.getBody()->getArgumentTypes());
  if (!llvm::hasSingleElement(*kernel.getBody()) || types.size() != 4 ||
      kernel.getRoles() != ArrayRef({update, update, out, out}) ||
      types[0] != types[2] || types[1] != types[3] ||
      !llvm::all_of(types, llvm::IsaPred<SizedTensorType>))
    return emitOpError("must be alone in a kernel with two 'update' buffers "
                       "and an 'out' like each");
  auto payload = cast<SizedTensorType>(types[0]);
  auto keys = cast<SizedTensorType>(types[1]);
  ArrayRef<SizeExpr> shape = keys.getShape();
  if (!payload.getElementType().isInteger(64) ||
      !isSortKey(keys.getElementType()) || payload.getShape() != shape ||
      shape.empty() ||
      getExtents(kernel.getLoops()) !=
          Shape{product(shape.drop_back()), shape.back()})
    return emitOpError("needs an i64 payload and i32 or i64 keys of one shape, "
                       "and loops over their rows and along one");
  return success();
}

LogicalResult LookupOp::verifyRegions() {
  return failure(
      failed(verifyNamedValues(*this)) ||
      failed(verifyRegionTypes(*this, getBody(), {}, getResultTypes())));
}

LogicalResult PrefixOp::verifyRegions() {
  auto kernel = cast<KernelOp>((*this)->getParentOp());
  if (!llvm::is_contained(getIndices(kernel.getLoops()), getLoop()))
    return emitOpError("must follow one of the kernel's loops");
  if ((*kernel.getOps<PrefixOp>().begin()).getLoop() != getLoop() ||
      !kernel.getOps<AccumulateOp>().empty())
    return emitOpError("cannot share a kernel with an accumulation, or with a "
                       "prefix along another loop");
  if (getInputs().empty() ||
      !llvm::equal(getInputs().getTypes(), getResultTypes()))
    return emitOpError("needs operands, and a result like each");
  return verifyCombiner(*this, getCombiner(), getIdentity(), getResultTypes());
}

LogicalResult BranchOp::verifyRegions() {
  return failure(
      failed(verifyRegionTypes(*this, getThenRegion(), {}, getResultTypes())) ||
      failed(verifyRegionTypes(*this, getElseRegion(), {}, getResultTypes())));
}

LogicalResult FoldOp::verifyRegions() {
  if (getLoops().empty())
    return emitOpError("needs a loop");
  auto kernel = cast<KernelOp>((*this)->getParentOp());
  if (!kernel.getOps<PrefixOp>().empty() ||
      !kernel.getOps<AccumulateOp>().empty())
    return emitOpError(
        "cannot share a kernel with a prefix or an accumulation");
  for (const Loop &loop : getLoops())
    for (const Loop &outer : kernel.getLoops())
      if (loop.extent.mentions(outer.name))
        return emitOpError("has an extent that depends on the loop '")
               << outer.name << "'";
  return failure(
      failed(verifyNewNames(*this, getLoops())) ||
      failed(verifyRegionTypes(*this, getBody(), {}, getResultTypes())) ||
      failed(verifyCombiner(*this, getCombiner(), getIdentity(),
                            getResultTypes())));
}
