//===- argand-compile.cpp - Compiles a function in MLIR text --------------===//

#include "argand/Compiler/Compilation.h"
#include "argand/Compiler/Pipelines.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace argand;
using namespace mlir;
namespace cl = llvm::cl;

namespace {
enum class Output : uint8_t { Real, Fused, Constraints, LLVM, PTX };

struct Options {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input.mlir>"),
                             cl::init("-"), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("Where to write"), cl::init("-"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> target{
      "target", cl::init("cpu"), cl::value_desc("name"), cl::cat(category),
      cl::desc(
          "cpu (the default), x86-64, x86-64-v2, x86-64-v3, x86-64-v4, or a "
          "GPU such as sm_90")};
  cl::opt<Output> emit{
      "emit", cl::desc("What to write"), cl::Required, cl::cat(category),
      cl::values(
          clEnumValN(Output::Real, "real", "Core ops on real tensors"),
          clEnumValN(Output::Fused, "fused", "Kernels and their launches"),
          clEnumValN(Output::Constraints, "constraints",
                     "What calls are checked for, one to a line"),
          clEnumValN(Output::LLVM, "llvm", "The kernels' LLVM IR"),
          clEnumValN(Output::PTX, "ptx", "The kernels' PTX"))};
};
} // namespace

static LogicalResult emit(const Compilation &compilation,
                          const Options &options, raw_ostream &stream) {
  switch (options.emit.getValue()) {
  case Output::Real:
  case Output::Fused:
    compilation
        .getStage(options.emit == Output::Real ? Stage::Real : Stage::Fused)
        .print(stream);
    return success();
  case Output::Constraints:
    for (const std::string &rule : compilation.getConstraints())
      stream << rule << "\n";
    return success();
  case Output::LLVM: {
    FailureOr<std::string> text = compilation.emitLLVM(options.target);
    stream << text.value_or("");
    return text;
  }
  case Output::PTX: {
    FailureOr<runtime::Plan> plan = compilation.compile(options.target);
    if (succeeded(plan))
      stream << plan->code.image;
    return plan;
  }
  }
  return failure();
}

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "argand-compile") << message << "\n";
  return failure();
}

static LogicalResult run(const Options &options) {
  if (options.emit == Output::PTX && !isGPUTarget(options.target))
    return fail("--emit=ptx needs a GPU target, such as --target=sm_90");
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(options.input, &error);
  if (!input)
    return fail(error);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();

  // The output is opened last, so that a failure leaves an earlier one whole.
  FailureOr<Compilation> compilation = Compilation::create(*module);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(compilation) || failed(emit(*compilation, options, stream)))
    return failure();
  if (llvm::Error failed =
          llvm::writeToOutput(options.output, [&](raw_ostream &os) {
            os << text;
            return llvm::Error::success();
          }))
    return fail(toString(std::move(failed)));
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles one function in the argand dialect, for every size\n");
  return failed(run(options)) ? 1 : 0;
}
