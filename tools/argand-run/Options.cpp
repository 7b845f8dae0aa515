//===- Options.cpp - The command line of argand-run -----------------------===//

#include "Options.h"

#include "argand/Runtime/Message.h"

#include <algorithm>

using namespace argand;
using namespace argand::run;
using namespace argand::runtime;

std::string_view run::getHelp() {
  return R"(usage: argand-run PROGRAM [INPUT...] [-o RESULT...] [OPTION...]

Runs a program from argand-compile -o, or from Python's program.save, on NumPy's
.npy files. A program holds machine code, so run only one that you trust.

  argand-run model.argand --describe
  argand-run model.argand x.npy 0.5 -o first.npy -o second.npy

Give an INPUT for each input and an -o for each result, in the order in which
--describe lists them. An input listed as a number may be written out, or be an
array with no axes. Dtypes must match exactly. NumPy has no bfloat16 or
complex32, so their bits are read and written as its raw types V2 and V4.

options:
  -o FILE            write the next result; the file is replaced whole or not at all
  --final=NAME=FILE  write the final value of an input that the program overwrites;
                     neither an INPUT nor PROGRAM is changed unless it is named so
  --describe         list the targets, inputs, results, weights and constraints, and
                     run nothing
  --device=DEVICE    cpu, cuda or cuda:N (default: that of the first target that this
                     machine can run)
  --threads=N        use at most N CPU threads (default: one for each processor)
  --simulate         run the PTX of the first GPU target in a simulator, with no GPU
  --benchmark[=N]    after the first call, time N more (default: a second's worth);
                     -o may then be left out
  -h, --help         print this
  --                 take what follows as PROGRAM and INPUTs

The exit status is 0 on success, 2 for a wrong option, and 1 for any other error.
)";
}

template <typename... Pieces>
static Error refuse(const Pieces &...pieces) {
  return makeError(Error::Kind::Argument, pieces...);
}

static std::optional<Place> parsePlace(std::string_view text) {
  if (text == "cpu" || text == "cuda")
    return Place{text == "cpu" ? Device::CPU : Device::CUDA};
  constexpr std::string_view prefix = "cuda:";
  if (text.starts_with(prefix))
    if (auto ordinal = parseNumber<uint16_t>(text.substr(prefix.size())))
      return Place{Device::CUDA, *ordinal};
  return std::nullopt;
}

static MaybeError setValue(Options &options, std::string_view name,
                           std::string_view value) {
  auto expect = [&](std::string_view what) {
    return refuse(name, " takes ", what, ", not '", value, "'");
  };
  if (name == "-o") {
    options.outputs.emplace_back(value);
  } else if (name == "--final") {
    size_t sign = value.find('=');
    if (sign == std::string_view::npos)
      return expect("NAME=FILE");
    options.finals.emplace_back(value.substr(0, sign), value.substr(sign + 1));
  } else if (name == "--device") {
    options.place = parsePlace(value);
    if (!options.place)
      return expect("cpu, cuda or cuda:N");
  } else {
    size_t count = parseNumber<size_t>(value).value_or(0);
    if (count == 0)
      return expect("a positive integer");
    if (name == "--threads")
      options.threads = count;
    else
      options.benchmark = count;
  }
  return std::nullopt;
}

static MaybeError checkCombination(const Options &options) {
  if (options.describe && !(options.inputs.empty() && options.outputs.empty() &&
                            options.finals.empty() && !options.benchmark))
    return refuse("--describe runs nothing, so give it only the program");
  if (options.simulate && options.place)
    return refuse("--simulate uses no device, so leave out --device");
  if (options.simulate && options.benchmark)
    return refuse("the simulator's speed says nothing of a GPU's, so "
                  "--benchmark cannot go with --simulate");
  return std::nullopt;
}

Expected<Options> run::parseOptions(std::span<char *const> arguments) {
  constexpr std::pair<std::string_view, bool Options::*> switches[] = {
      {"--describe", &Options::describe},
      {"--simulate", &Options::simulate},
      {"--help", &Options::help},
      {"-h", &Options::help}};
  constexpr std::string_view valued[] = {"-o", "--final", "--device",
                                         "--threads", "--benchmark"};
  Options options;
  bool takesOptions = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view word = arguments[i], name = word.substr(0, word.find('='));
    const auto *found = std::ranges::find_if(
        switches, [&](const auto &row) { return row.first == word; });
    if (!takesOptions || !word.starts_with('-') || parseNumber<double>(word)) {
      options.inputs.emplace_back(word);
    } else if (word == "--") {
      takesOptions = false;
    } else if (found != std::end(switches)) {
      options.*found->second = true;
    } else if (word == "--benchmark") {
      options.benchmark = 0;
    } else if (std::ranges::find(valued, name) == std::end(valued)) {
      return refuse("unknown option '", word, "'");
    } else if (word == name && i + 1 == arguments.size()) {
      return refuse(name, " needs a value");
    } else if (MaybeError error =
                   setValue(options, name,
                            word == name ? arguments[++i]
                                         : word.substr(name.size() + 1))) {
      return *error;
    }
  }
  if (options.help)
    return options;
  if (options.inputs.empty())
    return refuse("no program was given");
  options.program = options.inputs.front();
  options.inputs.erase(options.inputs.begin());
  if (MaybeError error = checkCombination(options))
    return *error;
  return options;
}
