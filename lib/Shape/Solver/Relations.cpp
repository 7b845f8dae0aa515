//===- Relations.cpp - What follows from conditions on several symbols ----===//
//
// What a relation implies must not be used to simplify it, or each would hold
// the other up. So only stated domains simplify. Implied ones are stated when
// they fix a symbol, or when they can take a relation's place.
//
//===----------------------------------------------------------------------===//

#include "../LinearSystem.h"
#include "System.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace argand;
using Test = Predicate::Kind;

static constexpr unsigned maxShavings = 8;
static constexpr size_t maxAlternatingGroup = 12;
static constexpr int64_t unitsPerRelation = 100;

/// Relations that are connected through their symbols.
struct System::Group {
  std::vector<unsigned> variables;
  std::vector<unsigned> relations;
  /// The last guard among them.
  unsigned source = 0;
};

void System::simplifyRelations(Box &box) {
  llvm::erase_if(relations, [&](const Rule &relation) {
    Predicate simpler = box.simplify(relation.condition);
    if (simpler == relation.condition)
      return false;
    state(simpler, relation.source);
    return true;
  });
}

/// Comparisons of one expression with constants are solved as those of a symbol
/// are. That finds `a == b` in `a <= b` and `b <= a`.
void System::mergeRelations() {
  std::map<SizeExpr, std::vector<unsigned>> byHead;
  for (auto [number, relation] : llvm::enumerate(relations)) {
    const SizeExpr &expr = relation.condition.getExpr();
    SizeExpr head = expr - expr.getConstantTerm();
    if (relation.condition.isComparison())
      byHead[head.getTerms()[0].coefficient > 0 ? head : -head].push_back(
          number);
  }
  SizeExpr stand = SizeExpr::signedSymbol("head");
  for (const auto &[head, members] : byHead) {
    if (members.size() < 2)
      continue;
    System single(budget, 0);
    for (unsigned number : members) {
      const Rule &relation = relations[number];
      single.add(Guard::get(relation.condition.mapSizes([&](const SizeExpr &e) {
                   int64_t tail = e.getConstantTerm();
                   return (e - tail == head ? stand : -stand) + tail;
                 })),
                 relation.source);
    }
    if (!single.run())
      return state(Predicate(false), 0);

    const Variable &solved = single.variables[0];
    std::vector<Rule> rules = {
        {solved.domain.getLowerBound(head), solved.lowerSource},
        {solved.domain.getUpperBound(head), solved.upperSource}};
    if (solved.definition)
      rules = {{solved.domain.getCongruence(head), solved.source}};
    else if (solved.domain.modulus != 1)
      continue;
    for (const Rule &rule : solved.rules)
      rules.push_back({rule.condition.mapSizes([&](const SizeExpr &e) {
                         return e.substitute(
                             {{solved.symbol.getName().str(), head}});
                       }),
                       rule.source});
    llvm::erase_if(rules, [](const Rule &r) { return r.condition.isTrue(); });
    if (rules.size() >= members.size() ||
        !llvm::all_of(rules,
                      [](const Rule &r) { return r.condition.isValid(); }))
      continue;
    llvm::append_range(waiting, rules);
    for (unsigned number : members)
      relations[number].condition = Predicate(true);
  }
}

std::vector<System::Group> System::findGroups() const {
  llvm::IntEqClasses classes(variables.size());
  std::vector<unsigned> firsts;
  for (const Rule &relation : relations) {
    llvm::SmallVector<unsigned> mentioned = getMentioned(relation.condition);
    firsts.push_back(mentioned[0]);
    for (unsigned number : mentioned)
      classes.join(mentioned[0], number);
  }
  classes.compress();
  std::vector<Group> groups(classes.getNumClasses());
  for (unsigned number : llvm::seq(variables.size()))
    groups[classes[number]].variables.push_back(number);
  for (auto [number, first] : llvm::enumerate(firsts)) {
    Group &group = groups[classes[first]];
    group.relations.push_back(number);
    group.source = std::max(group.source, relations[number].source);
  }
  llvm::erase_if(groups, [](const Group &g) { return g.relations.empty(); });
  return groups;
}

/// Narrows the box by intervals, and if it is then small, by trying each point.
bool System::bound(const Group &group, Box &box) {
  bool changed = true;
  for (unsigned round = 0; changed && round < maxShavings; ++round) {
    changed = false;
    for (unsigned relation : group.relations) {
      const Predicate &condition = relations[relation].condition;
      for (unsigned number : getMentioned(condition)) {
        const Atom &symbol = variables[number].symbol;
        Domain before = box[symbol];
        if (!budget.isSpent() && !box.shave(symbol, condition))
          return false;
        changed |= box[symbol] != before;
      }
    }
  }
  std::vector<Atom> symbols;
  llvm::SmallVector<Predicate> conditions;
  uint64_t points = 1;
  for (unsigned number : group.variables) {
    symbols.push_back(variables[number].symbol);
    points = llvm::SaturatingMultiply(points, box[symbols.back()].getCount());
    for (const Rule &rule : variables[number].rules)
      conditions.push_back(rule.condition);
  }
  for (unsigned relation : group.relations)
    conditions.push_back(relations[relation].condition);
  return points == UINT64_MAX ||
         box.search(symbols, Predicate::all(conditions));
}

/// Asks the Presburger library for one point, and then for a second at which a
/// symbol differs, or an inequality has room. Where there is none, that is an
/// equality.
bool System::solveLinear(const Group &group, Box &box) {
  LinearSystem system;
  std::vector<SizeExpr> candidates;
  for (unsigned number : group.variables) {
    const Atom &symbol = variables[number].symbol;
    system.add(box[symbol].contains(symbol));
    candidates.emplace_back(symbol);
  }
  for (unsigned relation : group.relations) {
    const Predicate &condition = relations[relation].condition;
    system.add(condition);
    if (condition.getKind() == Test::NonNegative)
      candidates.push_back(condition.getExpr());
  }
  if (!system.fits() || !budget.spend(system.getCost()))
    return true;
  std::optional<Substitution> point = system.findPoint();
  if (!point)
    return false;

  std::vector<Substitution> others;
  for (const SizeExpr &candidate : candidates) {
    std::optional<int64_t> value = candidate.substitute(*point).getConstant();
    bool isSymbol = candidate.getWeight() == 1;
    bool isFixed = value && (isSymbol || value == 0) &&
                   llvm::all_of(others, [&](const Substitution &other) {
                     return candidate.substitute(other) == *value;
                   });
    for (int64_t side : {1, -1}) {
      if (!isFixed || (side < 0 && !isSymbol))
        break;
      LinearSystem beside = system;
      Predicate differs =
          Predicate::less(0, (candidate - value.value_or(0)) * side);
      beside.add(differs);
      if (differs.isFalse())
        continue;
      isFixed =
          differs.isValid() && beside.fits() && budget.spend(beside.getCost());
      if (std::optional<Substitution> other =
              isFixed ? beside.findPoint() : std::nullopt) {
        others.push_back(*other);
        isFixed = false;
      }
    }
    if (isFixed)
      state(Predicate::equal(candidate, value.value_or(0)), group.source);
  }
  return true;
}

/// Drops each alternative that the rest of the group rules out.
void System::pruneAlternatives(const Group &group) {
  for (unsigned relation : group.relations) {
    Rule &rule = relations[relation];
    if (rule.condition.getKind() != Test::Any)
      continue;
    std::vector<Predicate> known;
    for (unsigned number : group.variables) {
      const Variable &variable = variables[number];
      known.push_back(variable.domain.contains(variable.symbol));
      for (const Rule &own : variable.rules)
        known.push_back(own.condition);
    }
    for (unsigned other : group.relations)
      if (other != relation)
        known.push_back(relations[other].condition);
    known.emplace_back();

    llvm::SmallVector<Predicate> open;
    for (const Predicate &part : rule.condition.getParts()) {
      known.back() = part;
      if (budget.isSpent() || !refutes(known, budget, depth - 1))
        open.push_back(part);
    }
    if (open.size() < rule.condition.getParts().size()) {
      state(Predicate::any(open), rule.source);
      rule.condition = Predicate(true);
      return;
    }
  }
}

bool System::searchRelations() {
  budget.spend(unitsPerRelation * static_cast<int64_t>(relations.size()));
  Box box(budget);
  for (const Variable &variable : variables)
    box[variable.symbol] = variable.domain;
  simplifyRelations(box);
  if (waiting.empty())
    mergeRelations();

  for (const Group &group :
       waiting.empty() ? findGroups() : std::vector<Group>()) {
    size_t stated = waiting.size();
    if (!bound(group, box))
      return false;
    for (unsigned number : group.variables) {
      Variable &variable = variables[number];
      variable.implied = box[variable.symbol];
      if (variable.implied.getValue())
        state(variable.implied.contains(variable.symbol), group.source);
    }
    for (unsigned relation : group.relations) {
      Rule &rule = relations[relation];
      if (box.judge(rule.condition) != true)
        continue;
      for (unsigned number : getMentioned(rule.condition))
        state(variables[number].implied.contains(variables[number].symbol),
              rule.source);
      rule.condition = Predicate(true);
    }
    if (waiting.size() == stated && !solveLinear(group, box))
      return false;
    if (waiting.size() == stated && depth > 0 &&
        group.relations.size() <= maxAlternatingGroup)
      pruneAlternatives(group);
  }
  llvm::erase_if(relations, [](const Rule &r) { return r.condition.isTrue(); });
  return true;
}
