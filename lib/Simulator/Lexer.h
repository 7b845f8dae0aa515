//===- Lexer.h - PTX text as tokens ---------------------------------------===//

#ifndef ARGAND_LIB_SIMULATOR_LEXER_H
#define ARGAND_LIB_SIMULATOR_LEXER_H

#include "argand/Runtime/Error.h"

#include <string_view>
#include <vector>

namespace argand::simulator {

/// A cursor over tokens. A word keeps its dots, as in `ld.global.f32` or
/// `%tid.x`. After the first error every token is empty, so that a parser's
/// loops need test only `atEnd`.
class Lexer {
public:
  explicit Lexer(std::string_view text);

  bool atEnd() const { return error || position == tokens.size(); }
  std::string_view peek(size_t ahead = 0) const;
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);

  /// Whether a number, or its minus sign, comes next.
  bool atNumber() const;
  /// An integer, or the bits of a float written as `0f...` or `0d...`.
  uint64_t takeNumber();

  unsigned getLine() const;
  size_t tell() const { return position; }
  void seek(size_t to) { position = to; }

  /// Blames the line of the next token, unless another is given.
  void fail(const std::string &message, unsigned line = 0);
  runtime::MaybeError error;

private:
  struct Token {
    std::string_view text;
    unsigned line;
  };
  std::vector<Token> tokens;
  size_t position = 0;
};

} // namespace argand::simulator

#endif // ARGAND_LIB_SIMULATOR_LEXER_H
