//===- Compiler.cpp - Python's view of a compilation ----------------------===//

#include "Compiler.h"

#include "Errors.h"
#include "argand/Codegen/GPU/Chips.h"
#include "argand/Compiler/Pipelines.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringSwitch.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace argand;
using namespace argand::python;
namespace nb = nanobind;

Context python::createContext() {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  auto context = std::make_shared<mlir::MLIRContext>(
      registry, mlir::MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  return context;
}

namespace {
struct Compiled {
  Context context;
  Compilation compilation;
  std::vector<runtime::Plan> plans;
};
} // namespace

static Compiled compile(const Module &module,
                        const std::vector<std::string> &targets) {
  std::string errors;
  mlir::ScopedDiagnosticHandler handler(
      module.context.get(), [&](mlir::Diagnostic &diagnostic) {
        errors += (errors.empty() ? "" : "\n") + diagnostic.str();
        if (auto at = diagnostic.getLocation()
                          ->findInstanceOf<mlir::FileLineColLoc>())
          errors += " (" + at.getFilename().str() + ":" +
                    std::to_string(at.getLine()) + ")";
      });
  auto run = [&]() -> std::optional<Compiled> {
    nb::gil_scoped_release released;
    mlir::FailureOr<Compilation> compilation = Compilation::create(*module.op);
    if (mlir::failed(compilation))
      return std::nullopt;
    Compiled compiled{module.context, std::move(*compilation), {}};
    for (const std::string &target : targets) {
      mlir::FailureOr<runtime::Plan> plan =
          compiled.compilation.compile(target);
      if (mlir::failed(plan))
        return std::nullopt;
      compiled.plans.push_back(std::move(*plan));
    }
    return compiled;
  };
  if (std::optional<Compiled> compiled = run())
    return std::move(*compiled);
  python::raise("UnsupportedError", errors);
}

static std::string print(const Compiled &compiled, const std::string &name,
                         bool locations) {
  auto stage = llvm::StringSwitch<std::optional<Stage>>(name)
                   .Case("input", Stage::Input)
                   .Case("real", Stage::Real)
                   .Case("fused", Stage::Fused)
                   .Default(std::nullopt);
  if (!stage)
    python::raise("Error", "there is no stage '" + name +
                               "'; the stages are 'input', 'real' and 'fused'");
  std::string text;
  llvm::raw_string_ostream stream(text);
  compiled.compilation.getStage(*stage).print(
      stream, mlir::OpPrintingFlags().enableDebugInfo(locations));
  return text;
}

void python::bindCompiler(nb::module_ &module) {
  module.def("gpu_architectures", [] {
    std::vector<std::string> names;
    for (const Chip &chip : chips)
      names.push_back(chip.name.str());
    return names;
  });
  nb::class_<Module>(module, "Module").def("compile", compile);
  nb::class_<Compiled>(module, "Compilation")
      .def("mlir", print)
      .def_prop_ro(
          "constraints",
          [](const Compiled &c) { return c.compilation.getConstraints(); })
      .def_prop_ro("plans", [](const Compiled &c) { return c.plans; });
}
