//===- System.cpp - Domains and definitions -------------------------------===//

#include "System.h"

#include "Sieve.h"
#include "Wide.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace argand;
using llvm::ArrayRef;

/// A heavier definition would make every condition that it enters unreadable.
static constexpr unsigned maxDefinitionWeight = 32;
/// The largest domain over which a guard's text is read anew for each value.
static constexpr uint64_t maxReadings = 512;
/// Bounds can creep for ever, as under `a < b` and `b < a`.
static constexpr unsigned maxRounds = 64;
static constexpr int64_t unitsPerAtom = 60;

unsigned System::declare(const Atom &symbol) {
  auto [entry, isNew] = numbers.try_emplace(symbol.getName(), variables.size());
  if (isNew) {
    variables.push_back({symbol});
    variables.back().domain = variables.back().implied = Domain::of(symbol);
  }
  return entry->second;
}

void System::add(const Guard &guard, unsigned source) {
  for (const Atom &symbol : guard.symbols)
    declare(symbol);
  if (guard.condition.isValid())
    state(guard.condition, source);
  else
    opaque.emplace_back(guard, source);
}

llvm::SmallVector<unsigned>
System::getMentioned(const Predicate &condition) const {
  llvm::SmallVector<unsigned> mentioned;
  condition.walk([&](const Atom &atom) {
    if (atom.isSymbol())
      mentioned.push_back(numbers.at(atom.getName()));
  });
  llvm::sort(mentioned);
  mentioned.erase(llvm::unique(mentioned), mentioned.end());
  return mentioned;
}

bool System::refutes(ArrayRef<Predicate> conditions, Budget &budget,
                     unsigned depth) {
  System system(budget, depth);
  for (const Predicate &condition : conditions)
    if (condition.isValid())
      system.add(Guard::get(condition), 0);
  return !system.run();
}

bool System::run() {
  for (unsigned round = 0;; ++round) {
    while (!waiting.empty()) {
      for (; !waiting.empty(); waiting.pop_front())
        if (!place(Rule(waiting.front())))
          return false;
      for (unsigned number : llvm::seq(variables.size()))
        if (std::exchange(variables[number].isStale, false) && !narrow(number))
          return false;
    }
    if (round == maxRounds || budget.isSpent())
      return true;
    readOpaque();
    if (waiting.empty() && !searchRelations())
      return false;
    if (waiting.empty())
      return true;
  }
}

bool System::place(const Rule &rule) {
  bool isOutdated = false;
  rule.condition.walk([&](const Atom &atom) {
    budget.spend(unitsPerAtom);
    isOutdated |= definitions.contains(std::string_view(atom.getName()));
  });
  Predicate condition = rule.condition;
  if (isOutdated)
    condition = condition.mapSizes(
        [&](const SizeExpr &size) { return size.substitute(definitions); });
  if (!condition.isValid()) {
    opaque.emplace_back(Guard{rule.condition}, rule.source);
    return true;
  }
  condition = restate(condition);
  for (const Predicate &part : condition.getConjuncts()) {
    llvm::SmallVector<unsigned> mentioned = getMentioned(part);
    if (mentioned.empty())
      return false;
    if (mentioned.size() == 1 && !variables[mentioned[0]].definition) {
      variables[mentioned[0]].rules.push_back({part, rule.source});
      variables[mentioned[0]].isStale = true;
    } else if (condition.getConjuncts().size() > 1) {
      state(part, rule.source);
    } else if (!tryToDefine({part, rule.source})) {
      relations.push_back({part, rule.source});
    }
  }
  return true;
}

bool System::tryToDefine(const Rule &equality) {
  if (equality.condition.getKind() != Predicate::Kind::Zero)
    return false;
  const SizeExpr &zero = equality.condition.getExpr();
  if (zero.getWeight() > maxDefinitionWeight)
    return false;
  // A value that cannot be negative needs no further rule. After that, the
  // later symbol goes.
  std::optional<std::tuple<bool, unsigned, SizeExpr>> best;
  for (const Term &term : zero.getTerms()) {
    if (std::abs(term.coefficient) != 1 || term.factors.size() != 1 ||
        !term.factors[0].isSymbol())
      continue;
    const Atom &symbol = term.factors[0];
    SizeExpr value = (SizeExpr(term) - zero) * term.coefficient;
    std::tuple choice(symbol.isSigned() || value.isPlainlyNonNegative(),
                      numbers.at(symbol.getName()), value);
    if (!value.mentions(symbol.getName()) && choice > best)
      best = choice;
  }
  if (!best)
    return false;
  auto [isPlain, number, value] = *best;
  Substitution step = {{variables[number].symbol.getName().str(), value}};
  for (const auto &[name, earlier] : definitions) {
    if (!earlier.mentions(step.begin()->first))
      continue;
    SizeExpr updated = earlier.substitute(step);
    if (!updated.isValid() || updated.getWeight() > maxDefinitionWeight)
      return false;
  }
  variables[number].source = equality.source;
  define(number, value, equality.source);
  return true;
}

/// All that was said of the symbol is stated again, and so comes to be said of
/// its value.
void System::define(unsigned number, const SizeExpr &value, unsigned source) {
  Variable &variable = variables[number];
  std::string name = variable.symbol.getName().str();
  Substitution step = {{name, value}};
  for (auto &[other, earlier] : definitions) {
    if (!earlier.mentions(name))
      continue;
    Variable &dependent = variables[numbers.at(other)];
    if (SizeExpr updated = earlier.substitute(step); updated.isValid()) {
      dependent.definition = earlier = updated;
      if (updated.getConstant())
        dependent.source = std::max(dependent.source, source);
    }
  }
  variable.definition = definitions[name] = value;

  const Domain &domain = variable.domain;
  state(domain.getLowerBound(value),
        domain.lower == 0 ? source : variable.lowerSource);
  state(domain.getUpperBound(value), variable.upperSource);
  state(domain.getCongruence(value), variable.congruenceSource);
  llvm::append_range(waiting, std::exchange(variable.rules, {}));
  budget.spend(static_cast<int64_t>(relations.size() + definitions.size()));
  llvm::erase_if(relations, [&](const Rule &relation) {
    bool mentions = false;
    relation.condition.walkSizes(
        [&](const SizeExpr &size) { mentions |= size.mentions(name); });
    if (mentions)
      waiting.push_back(relation);
    return mentions;
  });
}

/// Leaves the least domain that holds the pieces.
void System::Variable::keep(ArrayRef<Domain> pieces, unsigned guard) {
  Domain hull = std::accumulate(pieces.begin(), pieces.end(), pieces.front(),
                                std::mem_fn(&Domain::join));
  // An end that only moves on to a new congruence is still the old guard's.
  auto moves = [&](std::optional<int64_t> from, std::optional<int64_t> to) {
    return from != to && (!from || !to || hull.modulus == domain.modulus ||
                          magnitude(Wide{*to} - *from) >= hull.modulus);
  };
  if (moves(domain.lower, hull.lower) || (domain.lower == 0 && hull.lower != 0))
    lowerSource = guard;
  if (moves(domain.upper, hull.upper))
    upperSource = guard;
  if (hull.modulus != domain.modulus)
    congruenceSource = guard;
  if (hull != domain)
    source = guard;
  domain = hull;
}

/// Narrows the domain by each rule, and drops those that it then implies.
static bool applyRules(System::Variable &variable, Budget &budget) {
  std::vector<Rule> left;
  for (const Rule &rule : variable.rules) {
    std::optional<std::vector<Domain>> pieces =
        sieve(variable.domain, rule.condition, budget);
    if (pieces) {
      if (pieces->empty())
        return false;
      variable.keep(*pieces, rule.source);
      pieces = pieces->size() == 1
                   ? std::vector<Domain>()
                   : sieve(variable.domain, !rule.condition, budget);
    }
    if (!pieces || !pieces->empty())
      left.push_back(rule);
  }
  variable.rules = std::move(left);
  return true;
}

bool System::narrow(unsigned number) {
  Variable &variable = variables[number];
  if (variable.definition)
    return true;
  // The easy rules go first, since they leave less for the hard ones to sift.
  Budget nothing(0);
  if (!applyRules(variable, nothing))
    return false;
  budget.spend(-nothing.getLeft());
  for (unsigned round = 0; round < maxRounds && !budget.isSpent(); ++round) {
    Domain before = variable.domain;
    if (!applyRules(variable, budget))
      return false;
    if (variable.rules.size() > 1) {
      // Rules can say together what none says alone.
      std::optional<std::vector<Domain>> pieces =
          sieve(variable.domain,
                Predicate::all(llvm::map_to_vector(
                    variable.rules, std::mem_fn(&Rule::condition))),
                budget);
      if (pieces && pieces->empty())
        return false;
      if (pieces)
        variable.keep(*pieces, variable.rules.back().source);
    }
    if (variable.domain == before)
      break;
  }
  variable.implied = variable.domain;
  if (std::optional<int64_t> value = variable.domain.getValue())
    define(number, *value, variable.source);
  return true;
}

/// A guard that no predicate can say may become one once its symbols have
/// values, or when one symbol is left and has few.
void System::readOpaque() {
  auto read = [&](const Guard &guard, const Substitution &values) {
    budget.spend(unitsPerAtom * static_cast<int64_t>(guard.text.size()));
    return llvm::cantFail(Guard::parse(guard.text, values)).condition;
  };
  llvm::erase_if(opaque, [&](const std::pair<Guard, unsigned> &entry) {
    const auto &[guard, source] = entry;
    if (guard.text.empty() || budget.isSpent())
      return false;
    Substitution values;
    std::vector<const Variable *> open;
    for (const Atom &symbol : guard.symbols) {
      const Variable &variable = variables[numbers.at(symbol.getName())];
      if (variable.definition && variable.definition->getConstant())
        values.emplace(symbol.getName(), *variable.definition);
      else
        open.push_back(&variable);
    }
    Predicate condition = read(guard, values);
    if (!condition.isValid() && open.size() == 1 &&
        open[0]->domain.getCount() <= maxReadings) {
      const Domain &domain = open[0]->domain;
      llvm::SmallVector<Predicate> parts;
      for (uint64_t member : llvm::seq(domain.getCount())) {
        SizeExpr value = domain.getMember(member);
        values[open[0]->symbol.getName().str()] = value;
        parts.push_back(Predicate::any(
            {!Predicate::equal(open[0]->symbol, value), read(guard, values)}));
      }
      condition = Predicate::all(parts);
    }
    if (condition.isValid())
      state(condition, source);
    return condition.isValid();
  });
}
