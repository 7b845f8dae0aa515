//===- Syntax.cpp - Parsing and printing sizes in MLIR text ---------------===//

#include "Syntax.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <variant>

using namespace argand;
using namespace mlir;
using Delimiter = AsmParser::Delimiter;

namespace {
/// One grammar covers sizes and predicates, since an opening parenthesis does
/// not tell which of them follows. From loosest to tightest: `or`, `and`,
/// comparisons, `+ -`, `* floordiv mod`, unary minus.
class ExpressionParser {
public:
  using Node = std::variant<SizeExpr, Predicate>;

  explicit ExpressionParser(AsmParser &parser) : parser(parser) {}

  ParseResult parse(SizeExpr &size) {
    return expect(&ExpressionParser::parseSum, size);
  }
  ParseResult parse(Predicate &predicate) {
    return expect(&ExpressionParser::parseOr, predicate);
  }

private:
  using Rule = ParseResult (ExpressionParser::*)(Node &);

  template <typename T>
  ParseResult extract(const Node &node, SMLoc location, T &value) {
    if (!std::holds_alternative<T>(node))
      return parser.emitError(location,
                              std::is_same_v<T, SizeExpr>
                                  ? "expected a size, not a comparison"
                                  : "expected a comparison of sizes");
    value = std::get<T>(node);
    if (!value.isValid())
      return parser.emitError(
          location,
          "size overflows 64 bits, divides by zero or is too complex");
    return success();
  }

  template <typename T>
  ParseResult expect(Rule rule, T &value) {
    SMLoc location = parser.getCurrentLocation();
    Node node;
    return failure((this->*rule)(node) || extract(node, location, value));
  }

  /// Parses `operand (operator operand)*`, where `parseOperator` returns the
  /// function that joins two operands, or null at the end.
  template <typename T, typename ParseOperator>
  ParseResult parseChain(Node &node, Rule operand,
                         ParseOperator parseOperator) {
    SMLoc location = parser.getCurrentLocation();
    if ((this->*operand)(node))
      return failure();
    while (auto join = parseOperator()) {
      T lhs, rhs;
      if (extract(node, location, lhs) || expect(operand, rhs))
        return failure();
      node = join(lhs, rhs);
    }
    return success();
  }

  bool accept(StringRef keyword) {
    return succeeded(parser.parseOptionalKeyword(keyword));
  }

  using JoinPredicates = Predicate (*)(const Predicate &, const Predicate &);
  using JoinSizes = SizeExpr (*)(const SizeExpr &, const SizeExpr &);

  ParseResult parseOr(Node &node) {
    JoinPredicates join = [](const Predicate &a, const Predicate &b) {
      return Predicate::any({a, b});
    };
    return parseChain<Predicate>(node, &ExpressionParser::parseAnd,
                                 [&] { return accept("or") ? join : nullptr; });
  }

  ParseResult parseAnd(Node &node) {
    JoinPredicates join = [](const Predicate &a, const Predicate &b) {
      return Predicate::all({a, b});
    };
    return parseChain<Predicate>(node, &ExpressionParser::parseComparison, [&] {
      return accept("and") ? join : nullptr;
    });
  }

  ParseResult parseComparison(Node &node) {
    SMLoc location = parser.getCurrentLocation();
    if (parseSum(node))
      return failure();
    StringRef relation;
    if (succeeded(parser.parseOptionalLess()))
      relation = succeeded(parser.parseOptionalEqual()) ? "<=" : "<";
    else if (succeeded(parser.parseOptionalEqual()))
      relation = succeeded(parser.parseOptionalEqual()) ? "==" : "=";
    else if (std::holds_alternative<SizeExpr>(node) &&
             succeeded(parser.parseOptionalGreater()))
      relation = succeeded(parser.parseOptionalEqual()) ? ">=" : ">";
    else if (parser.parseOptionalKeyword(&relation,
                                         {"eq", "ne", "lt", "le", "gt", "ge"}))
      return success();

    SizeExpr lhs, rhs;
    if (extract(node, location, lhs) || parse(rhs))
      return failure();
    std::optional<Predicate> predicate = Predicate::compare(lhs, relation, rhs);
    if (!predicate)
      return parser.emitError(location, "expected '==', not '='");
    node = *predicate;
    return success();
  }

  ParseResult parseSum(Node &node) {
    return parseChain<SizeExpr>(node, &ExpressionParser::parseProduct,
                                [&]() -> JoinSizes {
                                  if (succeeded(parser.parseOptionalPlus()))
                                    return argand::operator+;
                                  if (succeeded(parser.parseOptionalMinus()))
                                    return argand::operator-;
                                  return nullptr;
                                });
  }

  ParseResult parseProduct(Node &node) {
    return parseChain<SizeExpr>(node, &ExpressionParser::parseOperand,
                                [&]() -> JoinSizes {
                                  if (succeeded(parser.parseOptionalStar()))
                                    return argand::operator*;
                                  if (accept("floordiv"))
                                    return floorDiv;
                                  if (accept("mod"))
                                    return argand::mod;
                                  return nullptr;
                                });
  }

  ParseResult parseOperand(Node &node) {
    SMLoc location = parser.getCurrentLocation();
    llvm::SaveAndRestore nested(depth, depth + 1);
    if (depth > 4 * SizeExpr::maxDepth)
      return parser.emitError(location, "size is nested too deeply");

    if (succeeded(parser.parseOptionalLParen()))
      return failure(parseOr(node) || parser.parseRParen());
    SizeExpr a, b;
    if (succeeded(parser.parseOptionalMinus())) {
      if (expect(&ExpressionParser::parseOperand, a))
        return failure();
      node = -a;
      return success();
    }
    APInt integer;
    if (OptionalParseResult result = parser.parseOptionalInteger(integer);
        result.has_value()) {
      node = integer.getActiveBits() < 64
                 ? SizeExpr(static_cast<int64_t>(integer.getZExtValue()))
                 : SizeExpr::invalid();
      return *result;
    }
    if (succeeded(parser.parseOptionalQuestion()))
      return parser.emitError(location, "a dynamic size needs a name, such as "
                                        "'S', in place of '?'");

    StringRef name;
    if (parser.parseOptionalKeyword(&name))
      return parser.emitError(location, "expected a size");
    if (name == "min" || name == "max") {
      if (parser.parseLParen() || parse(a) || parser.parseComma() || parse(b) ||
          parser.parseRParen())
        return failure();
      node = name == "min" ? min(a, b) : max(a, b);
      return success();
    }
    bool isSigned = name == "signed";
    if (isSigned && (parser.parseLParen() || parser.parseKeyword(&name) ||
                     parser.parseRParen()))
      return failure();
    if (!isSymbolName(name))
      return parser.emitError(location)
             << "'" << name << "' cannot name a size";
    node = isSigned ? SizeExpr::signedSymbol(name) : SizeExpr::symbol(name);
    return success();
  }

  AsmParser &parser;
  unsigned depth = 0;
};
} // namespace

ParseResult argand::parseInto(AsmParser &parser, SizeExpr &size) {
  return ExpressionParser(parser).parse(size);
}

ParseResult argand::parseInto(AsmParser &parser, Predicate &predicate) {
  return ExpressionParser(parser).parse(predicate);
}

static ParseResult parseSizes(AsmParser &parser, Delimiter delimiter,
                              Shape &sizes) {
  return parser.parseCommaSeparatedList(
      delimiter, [&] { return parseInto(parser, sizes.emplace_back()); });
}

ParseResult argand::parseInto(AsmParser &parser, Shape &sizes) {
  return parseSizes(parser, Delimiter::Square, sizes);
}

/// Appends a loop with a name that none of `loops` has.
static ParseResult parseLoopName(AsmParser &parser, Loops &loops) {
  SMLoc location = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseKeyword(&name))
    return failure();
  if (!isSymbolName(name) ||
      llvm::is_contained(getIndices(loops), SizeExpr::symbol(name)))
    return parser.emitError(location)
           << "'" << name << "' cannot name an index";
  loops.push_back({name.str(), 0});
  return success();
}

ParseResult argand::parseInto(AsmParser &parser, Loops &loops) {
  return parser.parseCommaSeparatedList(Delimiter::Square, [&] {
    return failure(parseLoopName(parser, loops) || parser.parseColon() ||
                   parseInto(parser, loops.back().extent));
  });
}

ParseResult argand::parseInto(AsmParser &parser, IndexMap &map) {
  Loops axes;
  if (parser.parseCommaSeparatedList(
          Delimiter::Paren, [&] { return parseLoopName(parser, axes); }) ||
      parser.parseArrow() || parseSizes(parser, Delimiter::Paren, map.results))
    return failure();
  map.rank = axes.size();
  map.results = substitute(
      map.results,
      bindLoops(axes, getIndices(IndexMap::getLoops(getExtents(axes)))));
  return success();
}

void argand::printValue(AsmPrinter &printer, const SizeExpr &size) {
  printer << size.str(Syntax::Attribute);
}

void argand::printValue(AsmPrinter &printer, const Shape &sizes) {
  printer << toString(sizes, Syntax::Attribute);
}

void argand::printValue(AsmPrinter &printer, const Predicate &predicate) {
  printer << predicate.str(Syntax::Attribute);
}

void argand::printValue(AsmPrinter &printer, const Loops &loops) {
  printer << "[";
  llvm::interleaveComma(loops, printer, [&](const Loop &loop) {
    printer << loop.name << " : " << loop.extent.str(Syntax::Attribute);
  });
  printer << "]";
}

void argand::printValue(AsmPrinter &printer, const IndexMap &map) {
  Shape axes;
  for (unsigned axis = 0; axis < map.rank; ++axis) {
    std::string name = "d" + std::to_string(axis);
    while (llvm::any_of(map.results,
                        [&](const SizeExpr &e) { return e.mentions(name); }))
      name += "_";
    axes.push_back(SizeExpr::symbol(name));
  }
  auto printList = [&](ArrayRef<SizeExpr> sizes) {
    printer << "(";
    llvm::interleaveComma(sizes, printer,
                          [&](const SizeExpr &e) { printValue(printer, e); });
    printer << ")";
  };
  printList(axes);
  printer << " -> ";
  printList(map.apply(axes));
}

ParseResult argand::parseStep(AsmParser &parser, SizeAttr &step) {
  SizeExpr value = 1;
  if (succeeded(parser.parseOptionalKeyword("step")) &&
      parseInto(parser, value))
    return failure();
  step = SizeAttr::get(parser.getContext(), value);
  return success();
}

void argand::printStep(AsmPrinter &printer, Operation *, SizeAttr step) {
  if (step.getValue() != 1)
    printer << " step " << step.getValue().str(Syntax::Attribute);
}

ParseResult argand::parseNumbers(AsmParser &parser, ArrayAttr &numbers) {
  SmallVector<Attribute> values;
  if (parser.parseCommaSeparatedList(Delimiter::Paren, [&] {
        return parser.parseAttribute(values.emplace_back());
      }))
    return failure();
  numbers = parser.getBuilder().getArrayAttr(values);
  return success();
}

void argand::printNumbers(AsmPrinter &printer, Operation *, ArrayAttr numbers) {
  printer << "(";
  llvm::interleaveComma(numbers, printer, [&](Attribute number) {
    // Without its type, a float that prints in hexadecimal is an integer.
    std::string text;
    llvm::raw_string_ostream stream(text);
    number.print(stream, /*elideType=*/true);
    auto typed = dyn_cast<TypedAttr>(number);
    if (typed && (typed.getType().isF64() || typed.getType().isInteger(64)) &&
        !StringRef(text).starts_with("0x"))
      printer << text;
    else
      printer << number;
  });
  printer << ")";
}

/// In the order of `BufferRole`.
static constexpr StringRef roleNames[] = {
    "in",     "strided",     "strided_pairs",
    "scalar", "strided_out", "strided_pairs_out",
    "update", "out",         "status"};

ParseResult argand::parseKernelBody(OpAsmParser &parser,
                                    DenseI32ArrayAttr &roles, LoopsAttr &loops,
                                    Region &region) {
  SmallVector<OpAsmParser::Argument> buffers;
  SmallVector<int32_t> kinds;
  auto parseBuffer = [&]() -> ParseResult {
    StringRef role;
    if (parser.parseArgument(buffers.emplace_back()) || parser.parseColon())
      return failure();
    if (parser.parseOptionalKeyword(&role, roleNames))
      return parser.emitError(parser.getCurrentLocation(), "expected a role: ")
             << llvm::join(ArrayRef(roleNames), ", ");
    kinds.push_back(
        static_cast<int32_t>(llvm::find(roleNames, role) - roleNames));
    return parser.parseType(buffers.back().type);
  };
  if (parser.parseCommaSeparatedList(Delimiter::Paren, parseBuffer) ||
      parser.parseKeyword("for") || parseBare(parser, loops))
    return failure();
  roles = parser.getBuilder().getDenseI32ArrayAttr(kinds);
  return parser.parseRegion(region, buffers);
}

void argand::printKernelBody(OpAsmPrinter &printer, Operation *,
                             DenseI32ArrayAttr roles, LoopsAttr loops,
                             Region &region) {
  printer << "(";
  llvm::interleaveComma(region.getArguments(), printer, [&](BlockArgument arg) {
    printer << arg << ": " << roleNames[roles[arg.getArgNumber()]] << " "
            << arg.getType();
  });
  printer << ") for ";
  printValue(printer, loops.getValue());
  printer << " ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}
