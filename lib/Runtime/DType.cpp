//===- DType.cpp - The element types that cross a program's boundary ------===//

#include "argand/Runtime/DType.h"

#include <iterator>

using namespace argand;
using namespace argand::runtime;

namespace {
struct DTypeInfo {
  std::string_view name;
  size_t byteSize;
};
} // namespace

/// In the order of `DType`.
static constexpr DTypeInfo dtypes[] = {
    {"bool", 1},        {"uint8", 1},   {"int8", 1},      {"int16", 2},
    {"int32", 4},       {"int64", 8},   {"float16", 2},   {"bfloat16", 2},
    {"float32", 4},     {"float64", 8}, {"complex32", 4}, {"complex64", 8},
    {"complex128", 16},
};
static_assert(std::size(dtypes) == static_cast<size_t>(DType::Complex128) + 1);

std::string_view runtime::getName(DType dtype) {
  return dtypes[static_cast<size_t>(dtype)].name;
}

std::optional<DType> runtime::parseDType(std::string_view name) {
  for (size_t i = 0; i < std::size(dtypes); ++i)
    if (dtypes[i].name == name)
      return static_cast<DType>(i);
  return std::nullopt;
}

size_t runtime::getByteSize(DType dtype) {
  return dtypes[static_cast<size_t>(dtype)].byteSize;
}

bool runtime::isComplex(DType dtype) { return dtype >= DType::Complex32; }

DType runtime::getPart(DType complex) {
  if (complex == DType::Complex32)
    return DType::Float16;
  return complex == DType::Complex64 ? DType::Float32 : DType::Float64;
}

DType runtime::getComplex(DType part) {
  if (part == DType::Float16)
    return DType::Complex32;
  return part == DType::Float32 ? DType::Complex64 : DType::Complex128;
}
