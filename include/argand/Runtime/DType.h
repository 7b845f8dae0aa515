//===- DType.h - The element types that cross a program's boundary --------===//

#ifndef ARGAND_RUNTIME_DTYPE_H
#define ARGAND_RUNTIME_DTYPE_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace argand::runtime {

enum class DType : uint8_t {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex32,
  Complex64,
  Complex128,
};

/// PyTorch's name for the type, such as "complex64".
std::string_view getName(DType dtype);
std::optional<DType> parseDType(std::string_view name);

size_t getByteSize(DType dtype);
bool isComplex(DType dtype);
/// The type of a complex one's parts, and the complex type with such parts.
DType getPart(DType complex);
DType getComplex(DType part);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_DTYPE_H
