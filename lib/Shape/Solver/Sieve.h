//===- Sieve.h - The values of one symbol that meet a condition -----------===//
//
// Over an arithmetic progression `n = first + step*k`, a size is a polynomial
// in `k` as long as no minimum changes sides and every division comes out even.
// So the sieve cuts the progression wherever a sign changes, and deals it into
// residue classes wherever a division would not be even. For `(n // 12) % 2 ==
// 1` over `n = 12*k`, it deals once, into `24*k`, where the condition is `0 ==
// 1`, and `24*k + 12`, where it is `1 == 1`.
//
// The outcome is exact, for infinite domains too.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_SHAPE_SOLVER_SIEVE_H
#define ARGAND_LIB_SHAPE_SOLVER_SIEVE_H

#include "Budget.h"
#include "argand/Shape/Domain.h"

namespace argand {

/// Disjoint domains that together hold the members at which the condition is
/// true. It mentions one symbol, and is not true where it divides by zero.
/// Returns nothing if that takes too many pieces, or too large numbers.
std::optional<std::vector<Domain>>
sieve(const Domain &domain, const Predicate &condition, Budget &budget);

} // namespace argand

#endif // ARGAND_LIB_SHAPE_SOLVER_SIEVE_H
