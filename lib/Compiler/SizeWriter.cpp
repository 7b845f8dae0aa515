//===- SizeWriter.cpp - Sizes as the nodes that the runtime evaluates -----===//

#include "SizeWriter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;
using runtime::SizeId;

SizeId SizeWriter::getNode(Opcode op, int64_t lhs, int64_t rhs,
                           SizeId condition) {
  auto [node, isNew] =
      nodes.try_emplace({op, lhs, rhs, condition}, plan.sizes.size());
  if (!isNew)
    return node->second;
  plan.sizes.push_back({op, lhs, rhs, condition});
  uint32_t needed = op == Opcode::Read ? lhs + 1 : 0;
  // An operand that a node lacks is node 0, which comes before any read.
  if (op > Opcode::Read)
    needed = std::max({reads[lhs], reads[rhs], reads[condition]});
  reads.push_back(needed);
  return node->second;
}

void SizeWriter::addSymbol(const Atom &atom, runtime::Symbol symbol) {
  symbol.name = SizeExpr(atom).str();
  symbol.isSigned = atom.isSigned();
  symbol.reads = getReads(symbol.value);
  symbols[atom.getName()] = plan.symbols.size();
  plan.symbols.push_back(std::move(symbol));
}

SizeId SizeWriter::getSize(const Atom &atom) {
  static constexpr Opcode opcodes[] = {Opcode::Constant, Opcode::FloorDiv,
                                       Opcode::Mod, Opcode::Min, Opcode::Max};
  if (atom.isSymbol())
    return hasSymbol(atom) ? plan.symbols[symbols.at(atom.getName())].value
                           : definitions.at(atom.getName());
  SizeId lhs = getSize(atom.getLhs());
  return getNode(opcodes[static_cast<size_t>(atom.getKind())], lhs,
                 getSize(atom.getRhs()));
}

SizeId SizeWriter::getSize(const SizeExpr &expr) {
  valid &= expr.isValid();
  std::optional<SizeId> sum;
  for (const Term &term : expr.getTerms()) {
    std::optional<SizeId> value;
    if (term.coefficient != 1)
      value = getConstant(term.coefficient);
    for (const Atom &atom : term.factors)
      value =
          value ? getNode(Opcode::Mul, *value, getSize(atom)) : getSize(atom);
    SizeId node = value ? *value : getConstant(1);
    sum = sum ? getNode(Opcode::Add, *sum, node) : node;
  }
  return sum ? *sum : getConstant(0);
}

SizeId SizeWriter::getSize(const Predicate &predicate) {
  using Kind = Predicate::Kind;
  Kind kind = predicate.getKind();
  if (predicate.isComparison()) {
    Opcode op = kind == Kind::Zero ? Opcode::Equal : Opcode::NotEqual;
    SizeId value = getSize(predicate.getExpr());
    return getNode(kind == Kind::NonNegative ? Opcode::LessEqual : op,
                   getConstant(0), value);
  }
  SizeId result = getConstant(kind == Kind::All);
  for (const Predicate &part : predicate.getParts())
    result = getNode(kind == Kind::All ? Opcode::And : Opcode::Or, result,
                     getSize(part));
  return result;
}

SizeId SizeWriter::getValue(Value tensor) {
  if (auto known = values.find(tensor); known != values.end())
    return known->second;
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return getNode(Opcode::InputValue, argument.getArgNumber());
  if (auto index = tensor.getDefiningOp<IndexOp>())
    return getSize(index.getMap().results.front());

  auto map = tensor.getDefiningOp<MapOp>();
  for (auto [argument, input] :
       llvm::zip_equal(map.getBody().getArguments(), map.getInputs())) {
    SizeId id = getValue(input);
    values[argument] = id;
  }
  for (Operation &op : map.getBody().front().without_terminator()) {
    SizeId id =
        getScalar(&op, llvm::map_to_vector(op.getOperands(), [&](Value v) {
          return values.at(v);
        }));
    values[op.getResult(0)] = id;
  }
  for (auto [result, scalar] :
       llvm::zip_equal(map.getResults(), getYielded(map.getBody()))) {
    SizeId id = values.at(scalar);
    values[result] = id;
  }
  return values.at(tensor);
}

SizeId SizeWriter::getScalar(Operation *op, ArrayRef<SizeId> operands) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    auto real = dyn_cast<FloatAttr>(constant.getValue());
    APInt bits = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(constant.getValue()).getValue();
    return getConstant(static_cast<int64_t>(bits.getZExtValue()));
  }
  StringRef name = op->getName().stripDialect();
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    name = stringifyEnum(test.getPredicate());
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    name = stringifyEnum(test.getPredicate());

  SizeId a = operands.front(), b = operands.size() > 1 ? operands.back() : 0;
  auto negate = [&](SizeId test) {
    return getNode(Opcode::Equal, getConstant(0), test);
  };
  if (llvm::is_contained({"ogt", "oge", "sge", "slt"}, name))
    std::swap(a, b);
  if (name == "extui")
    return a;
  if (name == "select")
    return getNode(Opcode::Select, operands[1], b, a);
  if (name == "subi")
    return getNode(Opcode::Add, a, getNode(Opcode::Mul, getConstant(-1), b));
  if (name == "slt" || name == "sgt")
    return negate(getNode(Opcode::LessEqual, a, b));
  if (name == "une")
    return negate(getNode(Opcode::FloatEqual, a, b));

  static constexpr std::pair<StringRef, Opcode> opcodes[] = {
      {"addi", Opcode::Add},
      {"muli", Opcode::Mul},
      {"floordivsi", Opcode::FloorDiv},
      {"minsi", Opcode::Min},
      {"maxsi", Opcode::Max},
      {"eq", Opcode::Equal},
      {"ne", Opcode::NotEqual},
      {"xori", Opcode::NotEqual},
      {"sle", Opcode::LessEqual},
      {"sge", Opcode::LessEqual},
      {"andi", Opcode::And},
      {"ori", Opcode::Or},
      {"addf", Opcode::FloatAdd},
      {"subf", Opcode::FloatSub},
      {"mulf", Opcode::FloatMul},
      {"divf", Opcode::FloatDiv},
      {"powf", Opcode::FloatPow},
      {"minimumf", Opcode::FloatMin},
      {"maximumf", Opcode::FloatMax},
      {"oeq", Opcode::FloatEqual},
      {"olt", Opcode::FloatLess},
      {"ogt", Opcode::FloatLess},
      {"ole", Opcode::FloatLessEqual},
      {"oge", Opcode::FloatLessEqual},
      {"sitofp", Opcode::ToFloat},
      {"uitofp", Opcode::ToFloat},
      {"fptosi", Opcode::ToInteger},
      {"negf", Opcode::Neg},
      {"absf", Opcode::Abs},
      {"floor", Opcode::Floor},
      {"ceil", Opcode::Ceil},
      {"trunc", Opcode::Trunc},
      {"roundeven", Opcode::RoundEven},
      {"sqrt", Opcode::Sqrt},
      {"exp", Opcode::Exp},
      {"log", Opcode::Log},
      {"log2", Opcode::Log2}};
  for (auto [known, opcode] : opcodes)
    if (known == name)
      return getNode(opcode, a, b);
  llvm_unreachable("isHostValue admits no other op");
}
