//===- Features.cpp - The instruction set extensions of the host ----------===//

#include "CPU/Features.h"

#include <utility>

using namespace argand;

bool runtime::hostHasFeature(std::string_view name) {
  __builtin_cpu_init();
  // The builtin takes only a literal.
#define FEATURE(NAME) {NAME, __builtin_cpu_supports(NAME) != 0}
  const std::pair<std::string_view, bool> features[] = {
      FEATURE("sse3"),     FEATURE("ssse3"),    FEATURE("sse4.1"),
      FEATURE("sse4.2"),   FEATURE("popcnt"),   FEATURE("avx"),
      FEATURE("avx2"),     FEATURE("fma"),      FEATURE("f16c"),
      FEATURE("bmi"),      FEATURE("bmi2"),     FEATURE("lzcnt"),
      FEATURE("movbe"),    FEATURE("avx512f"),  FEATURE("avx512bw"),
      FEATURE("avx512cd"), FEATURE("avx512dq"), FEATURE("avx512vl"),
  };
#undef FEATURE
  for (auto [feature, supported] : features)
    if (feature == name)
      return supported;
  return false;
}
