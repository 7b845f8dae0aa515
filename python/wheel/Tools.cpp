//===- Tools.cpp - The command-line tools, inside the extension -----------===//

// Each is a tool's `main`, renamed by the build.
int runArgandCompile(int argc, char **argv);
int runArgandOpt(int argc, char **argv);
int runArgandRun(int argc, char **argv);

extern "C" int argandCompileMain(int argc, char **argv) {
  return runArgandCompile(argc, argv);
}

extern "C" int argandOptMain(int argc, char **argv) {
  return runArgandOpt(argc, argv);
}

extern "C" int argandRunMain(int argc, char **argv) {
  return runArgandRun(argc, argv);
}
