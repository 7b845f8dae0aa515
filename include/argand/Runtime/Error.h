//===- Error.h - How the runtime reports failure --------------------------===//
//
// The runtime has neither exceptions nor LLVM, so errors are plain values.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_RUNTIME_ERROR_H
#define ARGAND_RUNTIME_ERROR_H

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace argand::runtime {

struct Error {
  enum class Kind : uint8_t {
    Shape,       ///< An argument has a wrong rank or size.
    Argument,    ///< The arguments are wrong in another way.
    Data,        ///< A kernel found an assertion broken.
    Unsupported, ///< This machine cannot run the program.
    Program,     ///< The plan or its code is malformed.
    Format,      ///< A file is not a whole program that this version reads.
    Refit,       ///< New weights do not suit the program.
    System,      ///< The operating system or the allocator failed.
  };
  Kind kind;
  std::string message;
};

/// What went wrong, if anything did.
using MaybeError = std::optional<Error>;

/// A value, or the reason why there is none.
template <typename T>
class [[nodiscard]] Expected {
public:
  Expected(T value) : state(std::move(value)) {}
  Expected(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return std::holds_alternative<T>(state); }
  T &operator*() { return std::get<T>(state); }
  T *operator->() { return &**this; }
  Error takeError() { return std::get<Error>(std::move(state)); }

private:
  std::variant<T, Error> state;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_ERROR_H
