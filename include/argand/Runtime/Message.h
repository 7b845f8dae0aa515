//===- Message.h - Putting error messages together ------------------------===//

#ifndef ARGAND_RUNTIME_MESSAGE_H
#define ARGAND_RUNTIME_MESSAGE_H

#include "argand/Runtime/Error.h"

#include <concepts>
#include <span>
#include <string>
#include <string_view>

namespace argand::runtime {

inline void appendTo(std::string &text, std::string_view piece) {
  text += piece;
}

void appendTo(std::string &text, std::integral auto piece) {
  text += std::to_string(piece);
}

/// Joins strings and integers.
template <typename... Pieces>
std::string concat(const Pieces &...pieces) {
  std::string text;
  (appendTo(text, pieces), ...);
  return text;
}

/// The items with commas between them.
std::string join(std::span<const std::string> items);
/// As in `[2, 3]`.
std::string printShape(std::span<const int64_t> shape);

/// As in ` (model.py:41: q * k)`, or nothing if the source is unknown.
inline std::string citeSource(std::string_view source) {
  return source.empty() ? "" : concat(" (", source, ")");
}

template <typename... Pieces>
[[gnu::cold]] Error makeError(Error::Kind kind, const Pieces &...pieces) {
  return {kind, concat(pieces...)};
}

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_MESSAGE_H
