//===- Recipes.cpp - Building the kernel of repeated work once ------------===//

#include "Recipes.h"

using namespace argand;
using namespace mlir;

namespace {
/// All that `buildKernel` sees of a group, but for locations.
class Recipe {
public:
  Recipe(const Partition &partition, unsigned group, MLIRContext *context)
      : partition(partition), group(group), context(context) {
    const Group &work = partition.groups[group];
    add(work.phase, SizesAttr::get(context, work.domain),
        DenseI64ArrayAttr::get(context, work.traversal.axes),
        work.outputs.size(), work.assertions.size());
    for (const Output &output : work.outputs)
      addTensor(output.value);
    for (AssertOp assertion : work.assertions)
      addTensorOp(assertion);
  }

  std::vector<uintptr_t> words;
  /// The tensors that the group reads, in the order of their first mention.
  SmallVector<Value> reads;
  DenseMap<Value, unsigned> readNumbers;

private:
  enum Source : uint8_t { Read, Computed };

  /// Attributes, types and names are unique, so an address stands for each.
  template <typename... Parts>
  void add(Parts... parts) {
    auto toWord = [](auto part) {
      if constexpr (requires { part.getAsOpaquePointer(); })
        return reinterpret_cast<uintptr_t>(part.getAsOpaquePointer());
      else
        return static_cast<uintptr_t>(part);
    };
    (words.push_back(toWord(parts)), ...);
  }

  void addRead(Value tensor, std::optional<unsigned> part) {
    auto [number, isNew] = readNumbers.try_emplace(tensor, reads.size());
    if (isNew)
      reads.push_back(tensor);
    add(Read, number->second, part ? *part + 1 : 0, tensor.getType(),
        isScalarArgument(tensor), isCallersTensor(tensor),
        isCallersPairs(tensor));
  }

  void addTensor(Value tensor) {
    auto home = partition.homes.find(tensor);
    if (home != partition.homes.end() && home->second.group != group)
      return addRead(home->second.stored, home->second.part);
    auto result = dyn_cast<OpResult>(tensor);
    if (!result)
      return addRead(tensor, std::nullopt);
    auto [number, isNew] = ops.try_emplace(result.getOwner(), ops.size());
    add(Computed, number->second, result.getResultNumber());
    if (isNew)
      addTensorOp(result.getOwner());
  }

  void addHead(Operation *op) {
    add(op->getName(), op->getAttrDictionary(), op->getNumOperands(),
        op->getNumResults());
    for (Type type : op->getResultTypes())
      add(type);
  }

  void addTensorOp(Operation *op) {
    addHead(op);
    auto hoisted = partition.hoisted.find(op);
    add(hoisted == partition.hoisted.end()
            ? SizesAttr()
            : SizesAttr::get(context, hoisted->second));
    for (Region &region : op->getRegions())
      addScalarOps(region.front());
    for (Value operand : op->getOperands())
      addTensor(operand);
  }

  void addScalarOps(Block &block) {
    DenseMap<Value, unsigned> numbers;
    auto define = [&](ValueRange values) {
      for (Value value : values)
        numbers.try_emplace(value, numbers.size());
    };
    define(block.getArguments());
    for (Operation &op : block) {
      addHead(&op);
      for (Value operand : op.getOperands())
        add(numbers.at(operand));
      define(op.getResults());
    }
  }

  const Partition &partition;
  unsigned group;
  MLIRContext *context;
  DenseMap<Operation *, unsigned> ops;
};
} // namespace

FailureOr<FusedKernel> Recipes::build(unsigned group) {
  const Group &work = partition.groups[group];
  const Phase &phase = partition.phases[work.phase];
  auto buildAfresh = [&] {
    FailureOr<FusedKernel> fused = buildKernel(partition, group);
    if (succeeded(fused))
      canonicalize(*fused, phase.facts);
    return fused;
  };
  // The other kinds also have operands that they do not compute or read.
  if (work.traversal.kind != Traversal::Kind::Map &&
      work.traversal.kind != Traversal::Kind::Scan)
    return buildAfresh();

  Recipe recipe(partition, group, phase.end->getContext());
  auto known = outcomes.find(recipe.words);
  if (known == outcomes.end()) {
    FailureOr<FusedKernel> fused = buildAfresh();
    if (succeeded(fused))
      outcomes[std::move(recipe.words)] = {
          fused->kernel->clone(), fused->sizes,
          SmallVector<unsigned>(llvm::map_range(fused->inputs, [&](Value v) {
            return recipe.readNumbers.at(v);
          }))};
    return fused;
  }
  Outcome &outcome = known->second;
  FusedKernel fused{outcome.kernel->clone(), outcome.sizes};
  (*fused.kernel)->setLoc(work.getLoc());
  for (unsigned number : outcome.inputs)
    fused.inputs.push_back(recipe.reads[number]);
  return fused;
}
