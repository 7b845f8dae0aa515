//===- Aliases.cpp - Results that share an argument's memory --------------===//

#include "argand/Dialect/IR/Aliases.h"

#include "Rules.h"

using namespace argand;
using namespace mlir;

using Kind = Alias::Step::Kind;

/// In the order of `Kind`.
static constexpr StringLiteral mnemonics[] = {
    "reindex", "reshape", "view_as_real", "view_as_complex",
    "real",    "imag",    "conj",         "neg"};

std::optional<Kind> Alias::Step::findKind(StringRef mnemonic) {
  const auto *found = llvm::find(mnemonics, mnemonic);
  if (found == std::end(mnemonics))
    return std::nullopt;
  return static_cast<Kind>(found - std::begin(mnemonics));
}

std::optional<Shape> Alias::Step::getCoefficients() const {
  Shape origin(map.rank), coefficients;
  for (auto [position, first] :
       llvm::zip_equal(map.results, map.apply(origin))) {
    coefficients.push_back(first);
    for (unsigned axis = 0; axis < map.rank; ++axis) {
      std::optional<SizeExpr> slope =
          position.getSlope(IndexMap::getAxisName(axis));
      if (!slope || IndexMap{map.rank, {*slope}}.apply(origin)[0] != *slope)
        return std::nullopt;
      coefficients.push_back(*slope);
    }
  }
  return coefficients;
}

static std::optional<Alias::Step> readStep(Attribute attribute) {
  auto fields = dyn_cast<DictionaryAttr>(attribute);
  auto name = fields ? fields.getAs<StringAttr>("op") : nullptr;
  std::optional<Kind> kind =
      Alias::Step::findKind(name ? name.getValue() : StringRef());
  if (!kind)
    return std::nullopt;
  auto shape = fields.getAs<SizesAttr>("shape");
  auto map = fields.getAs<IndexMapAttr>("map");
  if (!shape != (*kind > Kind::Reshape) || !map != (*kind != Kind::Reindex))
    return std::nullopt;
  Alias::Step step{*kind, shape ? Shape(shape.getValue()) : Shape(),
                   map ? map.getValue() : IndexMap()};
  if (map && (step.map.rank != step.shape.size() || !step.getCoefficients()))
    return std::nullopt;
  return step;
}

std::optional<Alias> Alias::read(Attribute attribute) {
  auto fields = dyn_cast<DictionaryAttr>(attribute);
  if (!fields)
    return std::nullopt;
  auto argument = fields.getAs<IntegerAttr>("argument");
  auto steps = fields.getAs<ArrayAttr>("steps");
  if (!argument || !steps)
    return std::nullopt;
  Alias alias;
  alias.argument = argument.getValue().getLimitedValue(UINT_MAX);
  alias.replaces = fields.contains("replaces");
  for (Attribute item : steps) {
    std::optional<Step> step = readStep(item);
    if (!step)
      return std::nullopt;
    alias.steps.push_back(std::move(*step));
  }
  return alias;
}

Attribute Alias::getAttribute(MLIRContext *context) const {
  Builder builder(context);
  auto write = [&](const Step &step) -> Attribute {
    NamedAttrList fields;
    fields.set("op",
               builder.getStringAttr(mnemonics[static_cast<int>(step.kind)]));
    if (step.kind <= Kind::Reshape)
      fields.set("shape", SizesAttr::get(context, step.shape));
    if (step.kind == Kind::Reindex)
      fields.set("map", IndexMapAttr::get(context, step.map));
    return fields.getDictionary(context);
  };
  NamedAttrList fields;
  fields.set("argument", builder.getI64IntegerAttr(argument));
  fields.set("steps", builder.getArrayAttr(llvm::map_to_vector(steps, write)));
  if (replaces)
    fields.set("replaces", builder.getUnitAttr());
  return fields.getDictionary(context);
}

LogicalResult argand::verifyAlias(FunctionOpInterface function,
                                  Attribute attribute) {
  std::optional<Alias> alias = Alias::read(attribute);
  if (!alias)
    return function.emitError("'argand.aliases' must have an argument, and "
                              "steps that strides can express");
  if (alias->argument >= function.getNumArguments() ||
      function.getArgAttr(alias->argument, ArgandDialect::scalarAttrName))
    return function.emitError("'argand.aliases' must name a tensor among the "
                              "arguments");
  if (function.isExternal() || function.front().empty())
    return success();
  bool isBound = true;
  attribute.walk([&](Attribute part) {
    walkSizes(part, [&](const Atom &atom) {
      isBound &= !atom.isSymbol() || isInScope(&function.front().back(), atom);
    });
  });
  if (!isBound)
    return function.emitError("'argand.aliases' uses an unknown size");
  return success();
}

void argand::detachAliases(FunctionOpInterface function) {
  Builder builder(function.getContext());
  llvm::BitVector detached(function.getNumResults());
  // One for each of the caller's results: its alias, or a unit if it has none.
  SmallVector<Attribute> notes;
  for (unsigned number = 0; number < detached.size(); ++number) {
    Attribute alias =
        function.getResultAttr(number, ArgandDialect::aliasesAttrName);
    detached[number] = static_cast<bool>(alias);
    if (!function.getResultAttr(number, ArgandDialect::writesAttrName))
      notes.push_back(alias ? alias : builder.getUnitAttr());
  }
  if (detached.none())
    return;
  function.front().getTerminator()->eraseOperands(detached);
  (void)function.eraseResults(detached);
  function->setAttr(ArgandDialect::aliasesAttrName,
                    builder.getArrayAttr(notes));
}

FailureOr<std::map<unsigned, Alias>>
argand::getDetachedAliases(FunctionOpInterface function) {
  std::map<unsigned, Alias> aliases;
  if (auto notes =
          function->getAttrOfType<ArrayAttr>(ArgandDialect::aliasesAttrName))
    for (auto [position, note] : llvm::enumerate(notes)) {
      if (isa<UnitAttr>(note))
        continue;
      if (failed(verifyAlias(function, note)))
        return failure();
      aliases[position] = Alias::read(note).value_or(Alias());
    }
  return aliases;
}
