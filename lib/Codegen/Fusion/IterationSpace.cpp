//===- IterationSpace.cpp - The loops of a kernel under construction ------===//

#include "IterationSpace.h"

#include "llvm/ADT/STLExtras.h"

using namespace argand;
using llvm::StringRef;

static constexpr int64_t maxPositions = 8;

IterationSpace::IterationSpace(llvm::ArrayRef<SizeExpr> shape,
                               std::string prefix)
    : prefix(std::move(prefix)), positions(1) {
  for (const SizeExpr &size : shape)
    positions[0].push_back(addLoop(loops.size(), size));
}

SizeExpr IterationSpace::addLoop(size_t at, const SizeExpr &extent) {
  if (extent == 1)
    return 0;
  Loop loop{prefix + std::to_string(nextName++), extent};
  loops.insert(loops.begin() + at, loop);
  return loop.getIndex();
}

const Loop *IterationSpace::findLoop(StringRef name) const {
  const Loop *found =
      llvm::find_if(loops, [&](const Loop &loop) { return loop.name == name; });
  return found == loops.end() ? nullptr : found;
}

void IterationSpace::split(StringRef name, const SizeExpr &factor) {
  size_t at = findLoop(name) - loops.begin();
  Loop old = loops[at];
  loops.erase(loops.begin() + at);
  SizeExpr inner = addLoop(at, factor);
  SizeExpr outer = addLoop(at, floorDiv(old.extent, factor));
  for (Shape &position : positions)
    position = substitute(position, {{old.name, outer * factor + inner}});
}

bool IterationSpace::canUnroll(const SizeExpr &extent) const {
  int64_t count = extent.getConstant().value_or(0);
  return count > 1 &&
         count <= maxPositions / static_cast<int64_t>(positions.size());
}

void IterationSpace::unroll(StringRef name) {
  Loop old = *findLoop(name);
  loops.erase(findLoop(name));
  for (const Shape &position : std::exchange(positions, {}))
    for (int64_t value = 0; value < old.extent.getConstantTerm(); ++value)
      positions.push_back(substitute(position, {{old.name, value}}));
}
