//===- Reconvergence.cpp - Where the lanes that a branch parts meet again -===//
//
// That is the branch's immediate post-dominator: the first instruction on every
// path from it to the end. It is found as a dominator of the reversed graph, by
// iterating to a fixed point.
//
//===----------------------------------------------------------------------===//

#include "Opcodes.h"

using namespace argand::simulator;

static std::vector<size_t> getSuccessors(const Kernel &kernel, size_t at) {
  const Instruction &in = kernel.code[at];
  if (in.opcode->action != Opcode::Action::Branch)
    return {at + 1};
  if (in.guard)
    return {in.target, at + 1};
  return {in.target};
}

/// The instructions from which the end can be reached, in the postorder of a
/// search backward from it.
static std::vector<size_t> searchFromEnd(const Kernel &kernel) {
  size_t end = kernel.code.size();
  std::vector<std::vector<size_t>> predecessors(end + 1);
  for (size_t at = 0; at < end; ++at)
    for (size_t next : getSuccessors(kernel, at))
      predecessors[next].push_back(at);

  std::vector<size_t> order, path = {end};
  std::vector<bool> seen(end);
  while (!path.empty()) {
    std::vector<size_t> &left = predecessors[path.back()];
    if (left.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!seen[left.back()]) {
      seen[left.back()] = true;
      path.push_back(left.back());
    }
    left.pop_back();
  }
  return order;
}

void argand::simulator::findReconvergence(Kernel &kernel) {
  constexpr size_t unknown = SIZE_MAX;
  size_t end = kernel.code.size();
  std::vector<size_t> order = searchFromEnd(kernel), rank(end + 1);
  for (size_t i = 0; i < order.size(); ++i)
    rank[order[i]] = i;

  std::vector<size_t> meeting(end + 1, unknown);
  meeting[end] = end;
  auto join = [&](size_t a, size_t b) {
    while (a != b)
      rank[a] < rank[b] ? a = meeting[a] : b = meeting[b];
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto at = order.rbegin() + 1; at != order.rend(); ++at) {
      size_t found = unknown;
      for (size_t next : getSuccessors(kernel, *at))
        if (meeting[next] != unknown)
          found = found == unknown ? next : join(found, next);
      changed |= found != meeting[*at];
      meeting[*at] = found;
    }
  }
  for (size_t at = 0; at < end; ++at)
    kernel.code[at].reconvergence = std::min(meeting[at], end);
}
