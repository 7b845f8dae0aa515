//===- Grid.h - Running a kernel's threads --------------------------------===//

#ifndef ARGAND_LIB_SIMULATOR_GRID_H
#define ARGAND_LIB_SIMULATOR_GRID_H

#include "Memory.h"
#include "Program.h"

namespace argand::simulator {

struct Grid {
  const Kernel &kernel;
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  /// Laid out as `kernel.parameters` says.
  std::vector<std::byte> parameters;
};

struct Fault {
  runtime::cuda::Result result;
  std::string message;
};

/// Runs the blocks one after another. In each, a warp runs until it ends or
/// reaches a barrier, and then the next does.
std::optional<Fault> runGrid(Grid grid, const Limits &limits,
                             GlobalMemory &memory, Traffic &traffic);

} // namespace argand::simulator

#endif // ARGAND_LIB_SIMULATOR_GRID_H
