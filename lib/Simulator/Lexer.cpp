//===- Lexer.cpp - PTX text as tokens -------------------------------------===//

#include "Lexer.h"

#include "argand/Runtime/Message.h"

#include <algorithm>
#include <cctype>
#include <charconv>

using namespace argand::simulator;
using argand::runtime::concat;

static size_t getWordLength(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    if (text.substr(length).starts_with("::"))
      length += 2;
    else if (std::isalnum(static_cast<unsigned char>(text[length])) ||
             std::string_view("_$%.").find(text[length]) != text.npos)
      ++length;
    else
      break;
  }
  return length;
}

Lexer::Lexer(std::string_view text) {
  unsigned line = 1;
  auto getLengthThrough = [&](std::string_view end, size_t from) {
    size_t found = text.find(end, from);
    return found == text.npos ? text.size() : found + end.size();
  };
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//") || text.starts_with("/*")) {
      length = getLengthThrough(text[1] == '/' ? "\n" : "*/", 2);
    } else if (!std::isspace(static_cast<unsigned char>(text[0]))) {
      length = text[0] == '"' ? getLengthThrough("\"", 1)
                              : std::max<size_t>(getWordLength(text), 1);
      tokens.push_back({text.substr(0, length), line});
    }
    line += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  }
}

std::string_view Lexer::peek(size_t ahead) const {
  return error || position + ahead >= tokens.size()
             ? ""
             : tokens[position + ahead].text;
}

std::string_view Lexer::take() {
  if (!atEnd())
    return tokens[position++].text;
  fail("the text ends too soon");
  return "";
}

bool Lexer::accept(std::string_view token) {
  bool found = peek() == token;
  position += found;
  return found;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token))
    fail(concat("expected '", token, "', not '", peek(), "'"));
}

bool Lexer::atNumber() const {
  return peek() == "-" ||
         (!atEnd() && std::isdigit(static_cast<unsigned char>(peek()[0])));
}

uint64_t Lexer::takeNumber() {
  bool negative = accept("-");
  std::string_view digits = peek();
  int base = 10;
  if (digits.size() > 2 && digits[0] == '0' &&
      std::string_view("xXfFdD").find(digits[1]) != digits.npos) {
    base = 16;
    digits.remove_prefix(2);
  } else if (digits.starts_with('0')) {
    base = 8;
  }
  if (digits.ends_with('U'))
    digits.remove_suffix(1);
  uint64_t value = 0;
  const char *begin = digits.data(), *end = begin + digits.size();
  auto [stop, status] = std::from_chars(begin, end, value, base);
  if (status != std::errc() || stop != end)
    fail(concat("expected an integer or the bits of a float, not '", peek(),
                "'"));
  take();
  return negative ? -value : value;
}

unsigned Lexer::getLine() const {
  return tokens.empty() ? 1
                        : tokens[std::min(position, tokens.size() - 1)].line;
}

void Lexer::fail(const std::string &message, unsigned line) {
  if (!error)
    error = runtime::makeError(runtime::Error::Kind::Program, "line ",
                               line ? line : getLine(), ": ", message);
}
