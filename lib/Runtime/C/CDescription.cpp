//===- CDescription.cpp - A program's description, in C's structs ---------===//

#include "C/CDescription.h"

#include "C/DLPack.h"

using namespace argand::runtime;

template <typename Items, typename Projection>
const char *const *CDescription::addStrings(const Items &items,
                                            Projection project) {
  std::vector<const char *> &list = stringLists.emplace_back();
  for (const auto &item : items)
    list.push_back(std::invoke(project, item).c_str());
  return list.data();
}

const ArgandTensorInfo *const *
CDescription::addTensors(const std::vector<TensorDescription> &tensors,
                         bool areWeights) {
  std::vector<const ArgandTensorInfo *> &list = infoLists.emplace_back();
  for (const TensorDescription &tensor : tensors) {
    const std::pair<bool, uint64_t> traits[] = {
        {tensor.isScalar, ArgandTensorIsScalar},
        {tensor.isWritten, ArgandTensorIsWritten},
        {tensor.isContiguous, ArgandTensorIsContiguous},
        {tensor.kind == Weight::Kind::Transient, ArgandTensorIsTransient},
        {tensor.kind == Weight::Kind::Literal, ArgandTensorIsLiteral},
        {areWeights && !tensor.buffer, ArgandTensorIsUnused}};
    uint64_t flags = 0;
    for (auto [applies, flag] : traits)
      flags |= applies ? flag : 0;
    infos.push_back({.structSize = sizeof(ArgandTensorInfo),
                     .name = tensor.names.front().c_str(),
                     .nameCount = tensor.names.size(),
                     .names = addStrings(tensor.names),
                     .dtype = toDLPack(tensor.dtype),
                     .ndim = static_cast<int32_t>(tensor.shape.size()),
                     .shape = tensor.shape.data(),
                     .sizes = addStrings(tensor.sizes),
                     .flags = flags,
                     .viewedInput = tensor.viewed
                                        ? static_cast<int64_t>(*tensor.viewed)
                                        : -1});
    list.push_back(&infos.back());
  }
  return list.data();
}

CDescription::CDescription(const Program &program)
    : text(program.getDescription().print()) {
  using Rule = Description::Rule;
  const Description &source = program.getDescription();
  description = {.structSize = sizeof(ArgandDescription),
                 .text = text.c_str(),
                 .inputCount = source.inputs.size(),
                 .inputs = addTensors(source.inputs),
                 .resultCount = source.results.size(),
                 .results = addTensors(source.results),
                 .weightCount = source.weights.size(),
                 .weights = addTensors(source.weights, /*areWeights=*/true),
                 .constraintCount = source.constraints.size(),
                 .constraints = addStrings(source.constraints, &Rule::text),
                 .constraintSources =
                     addStrings(source.constraints, &Rule::source),
                 .targetCount = source.targets.size(),
                 .targets = addStrings(source.targets),
                 .device = noDevice};
  if (program.checkIsLoaded())
    return;
  description.target = program.getTarget().c_str();
  description.device = toDLPack(program.getPlace());
}
