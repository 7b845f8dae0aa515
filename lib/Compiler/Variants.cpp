//===- Variants.cpp - A kernel's variant, for one launch of it ------------===//

#include "Variants.h"

#include "argand/Codegen/Indexing.h"

using namespace argand;
using namespace mlir;
using runtime::BufferId;
using runtime::SizeId;

runtime::Variant
argand::describeVariant(LaunchOp launch, KernelOp kernel, VariantAttr attribute,
                        ArrayRef<BufferId> ids, SizeWriter &sizes,
                        function_ref<BufferId(SizeId)> addScratch) {
  Substitution values = kernel.bindSymbols(launch.getSizes());
  auto bind = [&](const SizeExpr &expr) { return expr.substitute(values); };
  SmallVector<SizeId> derived;
  for (const Loop &size : attribute.getDerived()) {
    derived.push_back(sizes.getSize(bind(size.extent)));
    values[size.name] = sizes.define(size.name, derived.back());
  }
  runtime::Variant variant;
  if (attribute.getPasses() > 0) {
    SizeId bytes = sizes.getSize(bind(attribute.getScratch()));
    variant.passes = {attribute.getPasses(), addScratch(bytes)};
  }
  variant.name = attribute.getName().str();
  variant.entry = attribute.getEntry().str();
  variant.work = sizes.getSize(bind(attribute.getWork()));
  variant.blockSize = attribute.getBlockSize();
  Predicate condition = attribute.getCondition().mapSizes(bind);
  for (const Predicate &conjunct : condition.getConjuncts())
    variant.conditions.push_back(sizes.getSize(conjunct));

  Layout layout{llvm::to_vector(attribute.getDenseFrom().asArrayRef()),
                attribute.getSigns()};
  for (auto [number, id] : llvm::enumerate(ids))
    if (kernel.getRole(number) != BufferRole::Status &&
        kernel.getRole(number) != BufferRole::Scalar)
      variant.layouts.push_back(
          {id, static_cast<uint32_t>(layout.denseFrom[number]),
           static_cast<uint32_t>(attribute.getAlignment()[number]),
           layout.signs && kernel.isStrided(number)});

  const Shape &divisors = attribute.getDivisors();
  auto translate = [&](KernelParameter parameter) -> runtime::Parameter {
    using From = KernelParameter::Kind;
    using To = runtime::Parameter::Kind;
    auto [kind, number, axis] = parameter;
    switch (kind) {
    case From::Address:
      if (kernel.getRole(number) == BufferRole::Status)
        return {To::Status, ids[number]};
      return {kernel.getRole(number) == BufferRole::Scalar ? To::Value
                                                           : To::Address,
              ids[number]};
    case From::Size:
      return {To::Size, sizes.getSize(launch.getSizes()[number])};
    case From::Stride:
      return {To::Stride, ids[number], axis};
    case From::Signs:
      return {To::Signs, ids[number]};
    case From::RunLength:
      return {To::RunLength};
    case From::Derived:
      return {To::Size, derived[number]};
    case From::Pass:
      return {To::Pass};
    case From::Scratch:
      return {To::Address, variant.passes.value_or(runtime::Passes()).scratch};
    case From::Reciprocal:
    case From::Shift:
      break;
    }
    return {kind == From::Shift ? To::Shift : To::Reciprocal,
            sizes.getSize(bind(divisors[number]))};
  };
  for (KernelParameter parameter : getParameters(kernel, attribute))
    variant.parameters.push_back(translate(parameter));
  return variant;
}
