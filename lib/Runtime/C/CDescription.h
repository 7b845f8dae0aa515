//===- CDescription.h - A program's description, in C's structs -----------===//

#ifndef ARGAND_LIB_RUNTIME_C_CDESCRIPTION_H
#define ARGAND_LIB_RUNTIME_C_CDESCRIPTION_H

#include "argand/Runtime/Program.h"
#include "argand/runtime.h"

#include <deque>

namespace argand::runtime {

/// Points into the program, which must outlive it.
class CDescription {
public:
  explicit CDescription(const Program &program);
  CDescription(const CDescription &) = delete;
  CDescription &operator=(const CDescription &) = delete;

  const ArgandDescription &get() const { return description; }

private:
  template <typename Items, typename Projection = std::identity>
  const char *const *addStrings(const Items &items, Projection project = {});
  const ArgandTensorInfo *const *
  addTensors(const std::vector<TensorDescription> &tensors,
             bool areWeights = false);

  std::string text;
  std::deque<std::vector<const char *>> stringLists;
  std::deque<ArgandTensorInfo> infos;
  std::deque<std::vector<const ArgandTensorInfo *>> infoLists;
  ArgandDescription description;
};

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_C_CDESCRIPTION_H
