//===- Target.cpp - The x86-64 instruction sets that kernels are built for ===//

#include "argand/Codegen/CPU/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace argand;
using llvm::StringRef;

namespace {
struct Level {
  StringRef name;
  unsigned vectorBits;
  StringRef sleefSuffix;
  /// Beyond those of the level before.
  StringRef features;
};
} // namespace

static constexpr Level levels[] = {
    {"x86-64", 128, "sse2", ""},
    {"x86-64-v2", 128, "sse4", "sse3 ssse3 sse4.1 sse4.2 popcnt"},
    {"x86-64-v3", 256, "avx2", "avx avx2 fma f16c bmi bmi2 lzcnt movbe"},
    {"x86-64-v4", 512, "avx512f",
     "avx512f avx512bw avx512cd avx512dq avx512vl"},
};

llvm::Expected<CPUTarget> CPUTarget::get(StringRef name) {
  bool isHost = name == "host";
  llvm::StringMap<bool> available;
  if (isHost)
    available = llvm::sys::getHostCPUFeatures();
  if (isHost && !available.lookup("sse2"))
    return llvm::createStringError("CPU kernels need an x86-64 processor");

  CPUTarget target;
  target.tuning = isHost ? llvm::sys::getHostCPUName() : name;
  for (const Level &level : levels) {
    llvm::SmallVector<StringRef> added;
    llvm::SplitString(level.features, added);
    if (isHost &&
        !llvm::all_of(added, [&](StringRef f) { return available.lookup(f); }))
      break;
    target.level = level.name;
    target.vectorBits = level.vectorBits;
    target.sleefSuffix = level.sleefSuffix;
    target.features.insert(target.features.end(), added.begin(), added.end());
    if (level.name == name)
      return target;
  }
  if (isHost)
    return target;
  return llvm::createStringError(
      "unknown CPU '" + name +
      "'; expected host, x86-64, x86-64-v2, x86-64-v3 or x86-64-v4");
}
