//===- PlanWriter.cpp - A function of launches as the runtime's plan ------===//

#include "PlanWriter.h"

#include "argand/Codegen/Indexing.h"
#include "argand/Compiler/DTypes.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace argand;
using namespace mlir;
using runtime::BufferId;
using runtime::SizeId;
using SizeOpcode = runtime::SizeNode::Op;

/// As in `model.py:41: q * k`. A front end gives the text as a location's name.
static std::string describe(Location location) {
  std::string text;
  if (auto file = location->findInstanceOf<FileLineColLoc>())
    text = (llvm::sys::path::filename(file.getFilename()) + ":" +
            Twine(file.getLine()))
               .str();
  if (auto name = location->findInstanceOf<NameLoc>())
    text += (text.empty() ? "" : ": ") + name.getName().str();
  return text;
}

namespace {
class PlanWriter {
public:
  explicit PlanWriter(func::FuncOp function) : function(function) {}

  FailureOr<runtime::Plan> run() {
    writeSignature();
    for (Operation &op : function.front().without_terminator()) {
      if (auto constraint = dyn_cast<RequireOp>(op))
        plan.constraints.push_back(
            {getFormula(constraint.getCondition()), describe(op.getLoc())});
      else if (auto launch = dyn_cast<LaunchOp>(op))
        writeLaunch(launch);
      else if (auto cast = dyn_cast<CastOp>(op))
        buffers[cast] = buffers.lookup(cast.getSource());
      else
        return op.emitOpError("cannot stand beside launches");
    }
    if (failed(writeResults()))
      return failure();
    if (tooComplex)
      return function.emitError("a size overflows 64 bits or is too complex");
    releaseIntermediates();
    return std::move(plan);
  }

private:
  //===--------------------------------------------------------------------===//
  // Sizes
  //===--------------------------------------------------------------------===//

  SizeId getNode(SizeOpcode op, int64_t lhs, int64_t rhs = 0) {
    auto [node, isNew] = nodes.try_emplace({op, lhs, rhs}, plan.sizes.size());
    if (isNew)
      plan.sizes.push_back({op, lhs, rhs});
    return node->second;
  }

  SizeId getConstant(int64_t value) {
    return getNode(SizeOpcode::Constant, value);
  }

  SizeId getSize(const Atom &atom) {
    static constexpr SizeOpcode opcodes[] = {
        SizeOpcode::Constant, SizeOpcode::FloorDiv, SizeOpcode::Mod,
        SizeOpcode::Min, SizeOpcode::Max};
    if (atom.isSymbol())
      return plan.symbols[symbols.at(atom.getName())].value;
    SizeId lhs = getSize(atom.getLhs());
    return getNode(opcodes[static_cast<size_t>(atom.getKind())], lhs,
                   getSize(atom.getRhs()));
  }

  SizeId getSize(const SizeExpr &expr) {
    tooComplex |= !expr.isValid();
    std::optional<SizeId> sum;
    for (const Term &term : expr.getTerms()) {
      std::optional<SizeId> value;
      if (term.coefficient != 1)
        value = getConstant(term.coefficient);
      for (const Atom &atom : term.factors)
        value = value ? getNode(SizeOpcode::Mul, *value, getSize(atom))
                      : getSize(atom);
      SizeId node = value ? *value : getConstant(1);
      sum = sum ? getNode(SizeOpcode::Add, *sum, node) : node;
    }
    return sum ? *sum : getConstant(0);
  }

  SizeId getSize(const Predicate &predicate) {
    using Kind = Predicate::Kind;
    Kind kind = predicate.getKind();
    if (predicate.isComparison()) {
      SizeOpcode op =
          kind == Kind::Zero ? SizeOpcode::Equal : SizeOpcode::NotEqual;
      SizeId value = getSize(predicate.getExpr());
      return getNode(kind == Kind::NonNegative ? SizeOpcode::LessEqual : op,
                     getConstant(0), value);
    }
    SizeId result = getConstant(kind == Kind::All);
    for (const Predicate &part : predicate.getParts())
      result = getNode(kind == Kind::All ? SizeOpcode::And : SizeOpcode::Or,
                       result, getSize(part));
    return result;
  }

  template <typename T>
  runtime::Formula getFormula(const T &expr) {
    std::set<uint32_t> used;
    expr.walk([&](const Atom &atom) {
      if (atom.isSymbol())
        used.insert(symbols.at(atom.getName()));
    });
    return {getSize(expr), expr.str(), {used.begin(), used.end()}};
  }

  void bindSymbol(StringRef name) {
    std::optional<Binding> binding =
        findBinding(function.getArgumentTypes(), name);
    if (!binding || symbols.contains(name))
      return;
    SizeId value =
        getNode(SizeOpcode::InputSize, binding->argument, binding->axis);
    if (binding->offset != 0)
      value = getNode(SizeOpcode::Add, value, getConstant(-binding->offset));
    if (binding->scale != 1)
      value = getNode(SizeOpcode::FloorDiv, value, getConstant(binding->scale));

    auto number = static_cast<uint32_t>(plan.symbols.size());
    symbols[name] = number;
    plan.symbols.push_back(
        {name.str(), value, binding->argument, binding->axis});
    // Everything else takes this for granted.
    if (binding->offset > 0 || binding->scale < 0)
      plan.constraints.push_back(
          {{getNode(SizeOpcode::LessEqual, getConstant(0), value),
            (name + " >= 0").str(),
            {number}},
           ""});
  }

  //===--------------------------------------------------------------------===//
  // Buffers and steps
  //===--------------------------------------------------------------------===//

  BufferId addBuffer(Value tensor) {
    runtime::Buffer buffer{
        "", toDType(getTensorType(tensor).getElementType()), {}};
    for (const SizeExpr &size : getShape(tensor))
      buffer.shape.push_back(getFormula(size));
    plan.buffers.push_back(std::move(buffer));
    return buffers[tensor] = plan.buffers.size() - 1;
  }

  void markComplex(BufferId id) {
    runtime::Buffer &buffer = plan.buffers[id];
    buffer.shape.pop_back();
    buffer.dtype = buffer.dtype == runtime::DType::Float32
                       ? runtime::DType::Complex64
                       : runtime::DType::Complex128;
  }

  void writeSignature() {
    for (Type type : function.getArgumentTypes())
      walkSizes(type, [&](const Atom &atom) {
        if (atom.isSymbol())
          bindSymbol(atom.getName());
      });
    plan.inputCount = function.getNumArguments();
    for (BlockArgument argument : function.getArguments()) {
      BufferId id = addBuffer(argument);
      auto name = function.getArgAttrOfType<StringAttr>(
          id, ArgandDialect::nameAttrName);
      plan.buffers[id].name = name ? name.str() : "arg" + std::to_string(id);
      if (function.getArgAttr(id, ArgandDialect::complexAttrName))
        markComplex(id);
    }
  }

  LogicalResult writeResults() {
    Operation *returnOp = function.front().getTerminator();
    for (auto [number, result] : llvm::enumerate(returnOp->getOperands())) {
      BufferId id = buffers.lookup(result);
      if (id < plan.inputCount || llvm::is_contained(plan.results, id))
        return returnOp->emitOpError(
            "needs a launch of its own for each result");
      plan.results.push_back(id);
      if (function.getResultAttr(number, ArgandDialect::complexAttrName))
        markComplex(id);
    }
    return success();
  }

  runtime::Variant getVariant(LaunchOp launch, KernelOp kernel,
                              VariantAttr attribute, ArrayRef<BufferId> ids) {
    Substitution sizes = kernel.bindSymbols(launch.getSizes());
    auto bind = [&](const SizeExpr &expr) { return expr.substitute(sizes); };
    runtime::Variant variant;
    variant.name = attribute.getName().str();
    variant.entry = attribute.getEntry().str();
    variant.work = getSize(bind(attribute.getWork()));
    variant.blockSize = attribute.getBlockSize();
    Predicate condition = attribute.getCondition().mapSizes(bind);
    for (const Predicate &conjunct : condition.getConjuncts())
      variant.conditions.push_back(getSize(conjunct));

    Layout layout{llvm::to_vector(attribute.getDenseFrom().asArrayRef()),
                  attribute.getSigns()};
    for (auto [number, id] : llvm::enumerate(ids))
      variant.layouts.push_back(
          {id, static_cast<uint32_t>(layout.denseFrom[number]),
           static_cast<uint32_t>(attribute.getAlignment()[number]),
           layout.signs && kernel.isStrided(number)});

    using Kind = runtime::Parameter::Kind;
    static constexpr Kind kinds[] = {Kind::Address, Kind::Size, Kind::Stride,
                                     Kind::Signs};
    for (auto [kind, number, axis] : getParameters(kernel, layout))
      variant.parameters.push_back({kinds[static_cast<size_t>(kind)],
                                    kind == KernelParameter::Kind::Size
                                        ? getSize(launch.getSizes()[number])
                                        : ids[number],
                                    axis});
    return variant;
  }

  void writeLaunch(LaunchOp launch) {
    auto kernel = tables.lookupNearestSymbolFrom<KernelOp>(
        launch, launch.getKernelAttr());
    SmallVector<BufferId> ids;
    for (Value input : launch.getInputs())
      ids.push_back(buffers.lookup(input));
    for (Value result : launch.getResults()) {
      ids.push_back(addBuffer(result));
      plan.steps.emplace_back(runtime::Allocate{ids.back()});
    }

    runtime::Launch step{kernel.getSymName().str(), {}, 0};
    for (auto variant : kernel.getVariantsAttr().getAsRange<VariantAttr>()) {
      step.variants.push_back(getVariant(launch, kernel, variant, ids));
      step.cost = getSize(
          variant.getCost().substitute(kernel.bindSymbols(launch.getSizes())));
    }
    for (BufferId id : ids)
      lastUse[id] = plan.steps.size();
    plan.steps.emplace_back(std::move(step));
  }

  /// Gives each intermediate back after its last use, for the allocator to
  /// reuse.
  void releaseIntermediates() {
    std::multimap<size_t, BufferId, std::greater<>> releases;
    for (auto [id, step] : lastUse)
      if (id >= plan.inputCount && !llvm::is_contained(plan.results, id))
        releases.emplace(step, id);
    for (auto [step, id] : releases)
      plan.steps.emplace(plan.steps.begin() + static_cast<ptrdiff_t>(step) + 1,
                         runtime::Release{id});
  }

  func::FuncOp function;
  runtime::Plan plan;
  SymbolTableCollection tables;
  std::map<std::tuple<SizeOpcode, int64_t, int64_t>, SizeId> nodes;
  llvm::StringMap<uint32_t> symbols;
  DenseMap<Value, BufferId> buffers;
  std::map<BufferId, size_t> lastUse;
  bool tooComplex = false;
};
} // namespace

FailureOr<runtime::Plan> argand::writePlan(func::FuncOp function) {
  return PlanWriter(function).run();
}
