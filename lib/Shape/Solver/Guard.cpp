//===- Guard.cpp - Conditions on sizes, as Python means them --------------===//

#include "argand/Shape/Guard.h"

#include "../Replace.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace argand;
using llvm::StringRef;

static Predicate isNonZero(const SizeExpr &size) {
  return !Predicate::equal(size, 0);
}

static Predicate testDivisors(const Predicate &condition) {
  if (!condition.isComparison())
    return mapParts(condition, testDivisors);
  llvm::SmallVector<Predicate> parts;
  condition.walk([&](const Atom &atom) {
    if (atom.isDivision())
      parts.push_back(isNonZero(atom.getRhs()));
  });
  parts.push_back(condition);
  return Predicate::all(parts);
}

Guard Guard::get(const Predicate &condition) {
  Guard guard{testDivisors(condition)};
  condition.walk([&](const Atom &atom) {
    if (atom.isSymbol() && !llvm::is_contained(guard.symbols, atom))
      guard.symbols.push_back(atom);
  });
  return guard;
}

namespace {
/// What a piece of text is: a size or a truth, wherever it is `defined`.
struct Node {
  std::optional<SizeExpr> size;
  Predicate truth = Predicate(true);
  Predicate defined = Predicate(true);

  /// Something that only Python can evaluate.
  static Node getOpaque() {
    Predicate unknown = isNonZero(SizeExpr::invalid());
    return {SizeExpr::invalid(), unknown, unknown};
  }

  /// As in Python, a size is true unless it is zero.
  Predicate getTruth() const { return size ? isNonZero(*size) : truth; }
  Predicate holds() const { return Predicate::all({defined, getTruth()}); }
};

/// From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`, `* // %`,
/// signs, `**`. After an error it reads nothing more.
class Parser {
public:
  Parser(StringRef text, const Substitution &values)
      : text(text), rest(text), values(values) {}

  llvm::Expected<Guard> run() {
    Node node = parseJoined(/*isOr=*/true);
    if (!rest.ltrim().empty())
      fail("an operator");
    if (!error.empty())
      return llvm::createStringError("cannot read the guard '" +
                                     text.take_front(200) + "': " + error);
    return Guard{node.holds(), text.trim().str(), std::move(symbols)};
  }

private:
  static constexpr unsigned maxDepth = 200;
  static constexpr int64_t maxExponent = 64;
  static constexpr size_t maxSymbols = SizeExpr::maxWeight;
  /// Each level of nesting can double the tests for zero.
  static constexpr size_t maxComparisons = 256;

  Node fail(StringRef expected) {
    if (error.empty())
      error = ("expected " + expected + " at column " +
               llvm::Twine(text.size() - rest.ltrim().size() + 1))
                  .str();
    rest = {};
    return {0};
  }

  static bool isWordPart(char c) { return llvm::isAlnum(c) || c == '_'; }

  bool accept(StringRef token) {
    rest = rest.ltrim();
    if (isWordPart(token.front()) && rest.take_while(isWordPart) != token)
      return false;
    return rest.consume_front(token);
  }

  std::optional<StringRef> acceptAny(std::initializer_list<StringRef> tokens) {
    const auto *found =
        llvm::find_if(tokens, [&](StringRef token) { return accept(token); });
    return found == tokens.end() ? std::nullopt : std::optional(*found);
  }

  /// A truth that is used as a number is left to whoever evaluates the text.
  static Node combine(const Node &a, StringRef sign, const Node &b) {
    SizeExpr x = a.size.value_or(SizeExpr::invalid());
    SizeExpr y = b.size.value_or(SizeExpr::invalid());
    Node result{x, Predicate(true), Predicate::all({a.defined, b.defined})};
    if (sign == "//" || sign == "%")
      result.defined = Predicate::all({result.defined, isNonZero(y)});
    if (result.defined.isFalse())
      result.size = 0;
    else if (sign == "+" || sign == "-")
      result.size = sign == "+" ? x + y : x - y;
    else if (sign == "*" || sign == "**")
      result.size = sign == "*" ? x * y : raise(x, y);
    else if (sign == "//" || sign == "%")
      result.size = sign == "//" ? floorDiv(x, y) : mod(x, y);
    else
      result.size = sign == "min" ? min(x, y) : max(x, y);
    return result.size->isValid() ? result : Node::getOpaque();
  }

  static SizeExpr raise(const SizeExpr &base, const SizeExpr &exponent) {
    int64_t count = exponent.getConstant().value_or(-1);
    if (count > 2 && (base == 0 || base == 1 || base == -1))
      count = 2 - count % 2;
    if (count < 0 || count > maxExponent || !base.isValid())
      return SizeExpr::invalid();
    SizeExpr power = 1;
    while (count-- > 0 && power.isValid())
      power = power * base;
    return power;
  }

  /// A later operand has to be defined only if the earlier ones do not decide.
  Node parseJoined(bool isOr) {
    auto parseOperand = [&] { return isOr ? parseJoined(false) : parseNot(); };
    Node node = parseOperand();
    while (accept(isOr ? "or" : "and"))
      node = join(node, isOr, parseOperand());
    return node;
  }

  static Node join(const Node &a, bool isOr, const Node &b) {
    Predicate first = a.getTruth();
    Predicate reached = Predicate::any({isOr ? first : !first, b.defined});
    Node both{std::nullopt,
              isOr ? Predicate::any({first, b.holds()})
                   : Predicate::all({first, b.holds()}),
              Predicate::all({a.defined, reached})};
    size_t comparisons = 0;
    for (const Predicate *part : {&both.truth, &both.defined})
      part->walkSizes([&](const SizeExpr &) { ++comparisons; });
    return comparisons > maxComparisons ? Node::getOpaque() : both;
  }

  Node parseNot() {
    llvm::SaveAndRestore nested(depth, depth + 1);
    if (depth > maxDepth)
      return fail("less nesting");
    if (!accept("not"))
      return parseComparisons();
    Node node = parseNot();
    return {std::nullopt, !node.getTruth(), node.defined};
  }

  Node parseComparisons() {
    Node left = parseSum(), chain = left;
    for (size_t count = 0;; ++count) {
      std::optional<StringRef> relation =
          acceptAny({"==", "!=", "<=", ">=", "<", ">"});
      if (!relation)
        return chain;
      Node right = parseSum(), gap = combine(left, "-", right);
      Node link{std::nullopt,
                Predicate::compare(gap.size.value_or(0), *relation, 0)
                    .value_or(Predicate()),
                gap.defined};
      chain = count == 0 ? link : join(chain, /*isOr=*/false, link);
      left = right;
    }
  }

  Node parseChain(Node (Parser::*parseOperand)(),
                  std::initializer_list<StringRef> signs) {
    Node node = (this->*parseOperand)();
    while (std::optional<StringRef> sign = acceptAny(signs))
      node = combine(node, *sign, (this->*parseOperand)());
    return node;
  }

  Node parseSum() { return parseChain(&Parser::parseProduct, {"+", "-"}); }
  Node parseProduct() {
    return parseChain(&Parser::parseSigned, {"*", "//", "%"});
  }

  Node parseSigned() {
    llvm::SaveAndRestore nested(depth, depth + 1);
    if (depth > maxDepth)
      return fail("less nesting");
    if (std::optional<StringRef> sign = acceptAny({"+", "-"}))
      return combine({0}, *sign, parseSigned());
    Node base = parseAtom();
    return accept("**") ? combine(base, "**", parseSigned()) : base;
  }

  Node parseAtom() {
    if (accept("(")) {
      Node node = parseJoined(/*isOr=*/true);
      return accept(")") ? node : fail("')'");
    }
    if (std::optional<StringRef> function = acceptAny({"min", "max"})) {
      if (!accept("("))
        return fail("'('");
      Node node = parseSum();
      if (!rest.ltrim().starts_with(","))
        return fail("','");
      while (accept(","))
        node = combine(node, *function, parseSum());
      return accept(")") ? node : fail("')'");
    }
    if (std::optional<StringRef> truth = acceptAny({"True", "False"}))
      return {*truth == "True"};

    StringRef word = rest.take_while(isWordPart);
    bool isNumber = !word.empty() && llvm::isDigit(word.front()) &&
                    word.find_first_not_of("0123456789_") == StringRef::npos;
    if (!isNumber && !isSymbolName(word))
      return fail("an integer, a name or '('");
    rest = rest.drop_front(word.size());
    if (isNumber) {
      std::string digits = word.str();
      std::erase(digits, '_');
      int64_t value = 0;
      return {StringRef(digits).getAsInteger(10, value) ? SizeExpr::invalid()
                                                        : value};
    }
    if (!llvm::is_contained(symbols, Atom(word)))
      symbols.emplace_back(word);
    if (symbols.size() > maxSymbols)
      return fail("fewer names");
    return {SizeExpr::symbol(word).substitute(values)};
  }

  StringRef text, rest;
  const Substitution &values;
  std::vector<Atom> symbols;
  std::string error;
  unsigned depth = 0;
};
} // namespace

llvm::Expected<Guard> Guard::parse(StringRef text, const Substitution &values) {
  return Parser(text, values).run();
}
