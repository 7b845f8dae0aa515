//===- Domain.cpp - The values that one symbol may take -------------------===//

#include "argand/Shape/Domain.h"

#include "Wide.h"

using namespace argand;

uint64_t Domain::getCount() const {
  if (!lower || !upper)
    return UINT64_MAX;
  return modulus == 0 ? 1 : (Wide{*upper} - *lower) / modulus + 1;
}

int64_t Domain::getMember(uint64_t number) const {
  return static_cast<int64_t>(lower.value_or(0) + Wide{modulus} * number);
}

Domain Domain::join(const Domain &other) const {
  Wide step = gcd(gcd(modulus, other.modulus), Wide{residue} - other.residue);
  if (step == 0)
    return *this;
  Domain both;
  if (lower && other.lower)
    both.lower = std::min(*lower, *other.lower);
  if (upper && other.upper)
    both.upper = std::max(*upper, *other.upper);
  both.modulus = narrow(step).value_or(1);
  both.residue = static_cast<int64_t>(floorMod(residue, both.modulus));
  return both;
}

Predicate Domain::getLowerBound(const SizeExpr &size) const {
  return lower ? Predicate::lessEqual(*lower, size) : Predicate(true);
}

Predicate Domain::getUpperBound(const SizeExpr &size) const {
  return upper ? Predicate::lessEqual(size, *upper) : Predicate(true);
}

Predicate Domain::getCongruence(const SizeExpr &size) const {
  return Predicate::equal(modulus == 0 ? size : mod(size, modulus), residue);
}
