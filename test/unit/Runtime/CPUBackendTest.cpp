//===- CPUBackendTest.cpp - Loading and running CPU kernels ---------------===//
//
// The kernels are written in C, and built by the system's compiler.
//
//===----------------------------------------------------------------------===//

#include "argand/Runtime/Backend.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include <unistd.h>

using namespace argand::runtime;

static std::string readFile(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Code whose entry "kernel" is `body`, with its parameters in `p`.
static Code compile(const std::string &body, const std::string &globals = "") {
  std::string path = testing::TempDir() + "argand-" + std::to_string(getpid());
  std::string command = "cc -shared -fPIC -x c - -o '" + path + "'";
  // NOLINTNEXTLINE(bugprone-command-processor)
  FILE *compiler = popen(command.c_str(), "w");
  std::fprintf(compiler,
               "%s void kernel(const long *p, long begin, long end) { %s }",
               globals.c_str(), body.c_str());
  EXPECT_EQ(pclose(compiler), 0);
  Code code = {Device::CPU, "x86-64", {}, readFile(path), {}};
  std::remove(path.c_str());
  return code;
}

static std::unique_ptr<Backend> load(const Code &code) {
  Expected<std::unique_ptr<Backend>> backend = loadBackend(code);
  EXPECT_TRUE(backend) << backend.takeError().message;
  return std::move(*backend);
}

static std::string getLoadError(const Code &code) {
  Expected<std::unique_ptr<Backend>> backend = loadBackend(code);
  return backend ? "" : backend.takeError().message;
}

/// Launches "kernel" on the address of `work` zeros, and returns them.
template <typename T>
static std::vector<T> launch(const Backend &backend, int64_t work = 1,
                             int64_t cost = 0, unsigned threads = 1) {
  std::vector<T> values(work);
  int64_t parameters[] = {reinterpret_cast<intptr_t>(values.data())};
  EXPECT_FALSE(backend.launch(
      {*backend.findEntry("kernel"), parameters, work, cost, threads}));
  return values;
}

static ptrdiff_t countDescriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"),
                       {});
}

static bool hasMappedKernels() {
  return readFile("/proc/self/maps").find("argand-kernels") !=
         std::string::npos;
}

TEST(CPUBackend, KeepsProgramsApart) {
  std::unique_ptr<Backend> one = load(compile("*(long *)p[0] = 1;"));
  std::unique_ptr<Backend> two = load(compile("*(long *)p[0] = 2;"));
  EXPECT_EQ(launch<int64_t>(*one)[0], 1);
  EXPECT_EQ(launch<int64_t>(*two)[0], 2);
  one = load(compile("*(long *)p[0] = 3;"));
  EXPECT_EQ(launch<int64_t>(*one)[0], 3);
}

TEST(CPUBackend, HoldsNoDescriptorAndUnloads) {
  Code code = compile("");
  ptrdiff_t descriptors = countDescriptors();
  std::unique_ptr<Backend> backend = load(code);
  EXPECT_EQ(countDescriptors(), descriptors);
  EXPECT_TRUE(hasMappedKernels());
  backend.reset();
  EXPECT_FALSE(hasMappedKernels());
}

TEST(CPUBackend, FillsImports) {
  Code code = compile("*(double *)p[0] = argand_import_Sleef_sin_u10(1);",
                      "double (*argand_import_Sleef_sin_u10)(double);");
  code.imports = {"Sleef_sin_u10"};
  EXPECT_DOUBLE_EQ(launch<double>(*load(code))[0], std::sin(1.0));

  code.imports = {"Sleef_cos_u10"};
  EXPECT_EQ(getLoadError(code),
            "the program's code lacks 'argand_import_Sleef_cos_u10'");
  code.imports = {"Sleef_zeta"};
  EXPECT_EQ(getLoadError(code),
            "the installed SLEEF math library lacks 'Sleef_zeta'");
}

TEST(CPUBackend, AgreesWithLinuxOnFeatures) {
  const std::pair<std::string, std::string> flags[] = {
      {"sse3", "pni"},    {"sse4.2", "sse4_2"},   {"avx2", "avx2"},
      {"f16c", "f16c"},   {"bmi", "bmi1"},        {"lzcnt", "abm"},
      {"movbe", "movbe"}, {"avx512f", "avx512f"}, {"avx512vl", "avx512vl"}};
  std::string cpuinfo = readFile("/proc/cpuinfo");
  Code code = compile("");
  for (const auto &[feature, flag] : flags) {
    code.features = {feature};
    EXPECT_EQ(getLoadError(code).empty(),
              cpuinfo.find(" " + flag + " ") != std::string::npos)
        << feature;
  }
}

TEST(CPUBackend, RefusesWhatItCannotRun) {
  Code code = {Device::CPU, "x86-64-v9", {"avx9", "fma9"}, "not ELF", {}};
  EXPECT_EQ(
      getLoadError(code),
      "the program was compiled for x86-64-v9, but this CPU lacks avx9, fma9");
  code.features.clear();
  EXPECT_NE(getLoadError(code), "");
  // Without a GPU the driver is at fault, and with one the image is.
  EXPECT_NE(getLoadError({Device::CUDA, "sm_90", {}, "not PTX", {}}), "");
}

TEST(CPUBackend, EmptyImageHasNoEntries) {
  EXPECT_FALSE(load(Code())->findEntry("malloc"));
}

TEST(CPUBackend, CoversTheWorkOnceFromManyCallers) {
  std::unique_ptr<Backend> backend =
      load(compile("do ++((long *)p[0])[begin]; while (++begin < end);"));
  std::vector<std::jthread> callers;
  for (unsigned threads : {1, 2, 3, 5})
    callers.emplace_back([&backend, threads] {
      for (int64_t work : {1, 2, 7, 1000})
        EXPECT_EQ(launch<int64_t>(*backend, work, INT64_MAX, threads),
                  std::vector<int64_t>(work, 1));
    });
}

TEST(CPUBackend, UsesThreadsOnlyForCostlyLaunches) {
  std::unique_ptr<Backend> backend =
      load(compile("while (begin < end) ((long *)p[0])[begin++] = gettid();",
                   "int gettid(void);"));
  auto getThreads = [&](int64_t cost) {
    std::vector<int64_t> ids = launch<int64_t>(*backend, 100, cost, 3);
    return std::set<int64_t>(ids.begin(), ids.end());
  };
  EXPECT_EQ(getThreads(1000), std::set<int64_t>{gettid()});
  EXPECT_EQ(getThreads(1 << 30).size(), 3U);
}
