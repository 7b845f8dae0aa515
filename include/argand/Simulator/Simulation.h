//===- Simulation.h - Running a GPU plan on the host's memory -------------===//

#ifndef ARGAND_SIMULATOR_SIMULATION_H
#define ARGAND_SIMULATOR_SIMULATION_H

#include "argand/Runtime/Executable.h"
#include "argand/Simulator/Device.h"

namespace argand::simulator {

/// A plan whose PTX is loaded in the simulator. Many threads may run it at
/// once.
class Simulation {
public:
  static runtime::Expected<Simulation> load(runtime::Plan plan,
                                            const Limits &limits = {});

  const runtime::Plan &getPlan() const { return executable.getPlan(); }

  /// As `Executable::run` and then `check`, and returns the traffic of each
  /// launch. Kernels may only read the inputs, and must write all of each
  /// result.
  runtime::Expected<std::vector<Traffic>>
  run(std::span<const runtime::TensorView> inputs,
      runtime::Allocator &allocator,
      const runtime::RunOptions &options = {}) const;

private:
  Simulation(runtime::Executable executable, const Limits &limits)
      : executable(std::move(executable)), limits(limits) {}

  runtime::Executable executable;
  Limits limits;
};

} // namespace argand::simulator

#endif // ARGAND_SIMULATOR_SIMULATION_H
