//===- Options.h - The command line of argand-run -------------------------===//

#ifndef ARGAND_TOOLS_RUN_OPTIONS_H
#define ARGAND_TOOLS_RUN_OPTIONS_H

#include "argand/Runtime/Program.h"

#include <charconv>

namespace argand::run {

struct Options {
  std::string program;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// A written input's name, and the file for its final value.
  std::vector<std::pair<std::string, std::string>> finals;
  std::optional<runtime::Place> place;
  size_t threads = 0;
  /// How many calls to time. With 0, as many as fit in a second.
  std::optional<size_t> benchmark;
  bool describe = false;
  bool simulate = false;
  bool help = false;
};

std::string_view getHelp();

/// The arguments do not include the tool's name.
runtime::Expected<Options> parseOptions(std::span<char *const> arguments);

/// Nothing unless all the text is a number in the type's range.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  Number value = 0;
  const char *first = text.data(), *last = first + text.size();
  auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last)
    return std::nullopt;
  return value;
}

} // namespace argand::run

#endif // ARGAND_TOOLS_RUN_OPTIONS_H
