//===- System.h - Guards on their way to a solved form --------------------===//
//
// Each step replaces the system by one that accepts the same sizes. A condition
// on one symbol narrows its domain. An equality that gives a symbol becomes its
// definition, and is substituted everywhere. What is left are relations, which
// are searched, a connected group at a time, for more of the first two.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_SHAPE_SOLVER_SYSTEM_H
#define ARGAND_LIB_SHAPE_SOLVER_SYSTEM_H

#include "Box.h"
#include "argand/Shape/Solver.h"

#include <deque>

namespace argand {

class System {
public:
  struct Variable {
    Atom symbol;
    std::optional<SizeExpr> definition = {};
    /// What is said of the symbol alone: its domain, and what no domain can
    /// say.
    Domain domain = {};
    std::vector<Rule> rules = {};
    /// The domain as the relations narrow it further.
    Domain implied = {};
    /// The guards behind each part of the domain, and behind the last change to
    /// it or the definition.
    unsigned lowerSource = 0, upperSource = 0, congruenceSource = 0, source = 0;
    bool isStale = false;

    void keep(llvm::ArrayRef<Domain> pieces, unsigned guard);
  };

  /// `depth` is how many more times alternatives may be tried one by one.
  explicit System(Budget &budget, unsigned depth = 2)
      : budget(budget), depth(depth) {}

  /// The earlier of two symbols stands for the later, where one can.
  unsigned declare(const Atom &symbol);
  void add(const Guard &guard, unsigned source);
  /// Returns false if it finds that no size is accepted.
  bool run();

  /// Whether the conditions are shown not to hold together.
  static bool refutes(llvm::ArrayRef<Predicate> conditions, Budget &budget,
                      unsigned depth = 2);

  llvm::ArrayRef<Variable> getVariables() const { return variables; }
  llvm::ArrayRef<Rule> getRelations() const { return relations; }
  /// What could be neither read nor rewritten. These may mention any symbol.
  llvm::ArrayRef<std::pair<Guard, unsigned>> getOpaque() const {
    return opaque;
  }
  /// The numbers of the variables that the condition mentions, in rising order.
  llvm::SmallVector<unsigned> getMentioned(const Predicate &condition) const;

private:
  // Single symbols and definitions, in System.cpp.
  bool place(const Rule &rule);
  bool tryToDefine(const Rule &equality);
  void define(unsigned number, const SizeExpr &value, unsigned source);
  bool narrow(unsigned number);
  void readOpaque();
  void state(const Predicate &condition, unsigned source) {
    waiting.push_back({condition, source});
  }

  // Relations, in Relations.cpp. Each step may state new conditions.
  struct Group;
  bool searchRelations();
  void simplifyRelations(Box &box);
  void mergeRelations();
  std::vector<Group> findGroups() const;
  bool bound(const Group &group, Box &box);
  bool solveLinear(const Group &group, Box &box);
  void pruneAlternatives(const Group &group);

  Budget &budget;
  unsigned depth;
  std::vector<Variable> variables;
  llvm::StringMap<unsigned> numbers;
  Substitution definitions;
  std::deque<Rule> waiting;
  std::vector<Rule> relations;
  std::vector<std::pair<Guard, unsigned>> opaque;
};

} // namespace argand

#endif // ARGAND_LIB_SHAPE_SOLVER_SYSTEM_H
