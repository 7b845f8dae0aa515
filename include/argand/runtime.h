/* runtime.h - Running a saved Argand program from C
 *
 * Loads an .argand file, and runs it on DLPack tensors. A file holds machine
 * code, so trust it as you would a shared library.
 *
 * A struct that may grow starts with its size. Zero the options that you pass,
 * then set `structSize`; null options are the defaults. Later releases only
 * append fields and add constants.
 */

#ifndef ARGAND_RUNTIME_H
#define ARGAND_RUNTIME_H

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*) */
#ifdef __cplusplus
extern "C" {
#endif

/** Grows with each release that adds to this interface. */
#define ARGAND_INTERFACE_VERSION 1

/** The `DLDataType` code of bool, which has 8 bits. DLPack's header calls it
 * `kDLBool` from version 0.8 on. */
#define ARGAND_DL_BOOL 6

typedef enum ArgandStatus {
  ArgandOk = 0,
  /** A null pointer, or a wrong count, dtype, device, alignment or layout. */
  ArgandArgumentError = 1,
  /** A wrong rank or size, or a broken constraint. */
  ArgandShapeError = 2,
  /** A kernel found an error in the data, such as an index out of range. */
  ArgandDataError = 3,
  /** This machine cannot run the program, or this library lacks an option. */
  ArgandUnsupportedError = 4,
  /** The file is not a whole program, or is from a newer release. */
  ArgandFormatError = 5,
  /** The new weights do not fit the program. */
  ArgandRefitError = 6,
  /** A file, an allocation or the CUDA driver failed. */
  ArgandSystemError = 7,
  /** A fault in the program's code or in this library. */
  ArgandInternalError = 8
} ArgandStatus;

/** The `ARGAND_INTERFACE_VERSION` of the library that is running. */
uint32_t argandGetInterfaceVersion(void);

/** Explains the calling thread's last failure, until its next. Never null. */
const char *argandGetLastError(void);

/*===-- Loading -----------------------------------------------------------===*/

/** A program and its weights on one device. Any threads may use it at once. */
typedef struct ArgandProgram ArgandProgram;

enum {
  /** Loads no code, so the program can be described on any machine. */
  ArgandLoadToDescribe = 1
};

typedef struct ArgandLoadOptions {
  size_t structSize;
  uint64_t flags;
  /** Where the tensors will be. If it is zero, the program goes to the first of
   * its targets that this machine can run, which for a GPU is number 0. */
  DLDevice device;
} ArgandLoadOptions;

/** Sets `*program`, to null on failure. The file is not needed afterwards. */
ArgandStatus argandLoad(const char *path, const ArgandLoadOptions *options,
                        ArgandProgram **program);

/** Waits for the device. No other thread may be using the program. Its results
 * stay valid. Null is allowed. */
void argandFree(ArgandProgram *program);

/*===-- Describing --------------------------------------------------------===*/

enum {
  /** An input that is a number: int64 or float64, with no axes, and in the
   * host's memory whatever the program's device. */
  ArgandTensorIsScalar = 1,
  /** An input or a weight that calls overwrite. */
  ArgandTensorIsWritten = 2,
  /** An input that must be contiguous. */
  ArgandTensorIsContiguous = 4,
  /** A weight that a state dict lacks, so that a refit may leave it out. */
  ArgandTensorIsTransient = 8,
  /** A weight that is a constant in the model's code. It cannot be refitted. */
  ArgandTensorIsLiteral = 16,
  /** A weight that the program does not read. A refit may give it or not. */
  ArgandTensorIsUnused = 32
};

/** An input, a result or a weight. */
typedef struct ArgandTensorInfo {
  size_t structSize;
  /** The first of `names`. Only a tied weight has more. */
  const char *name;
  size_t nameCount;
  const char *const *names;
  DLDataType dtype;
  int32_t ndim;
  /** -1 where the size depends on the call. */
  const int64_t *shape;
  /** Each size as a Python expression, such as "2*S + 1". */
  const char *const *sizes;
  uint64_t flags;
  /** For a result that lies within an input, that input's position, or -1. */
  int64_t viewedInput;
} ArgandTensorInfo;

typedef struct ArgandDescription {
  size_t structSize;
  /** All that the file declares, for people to read. */
  const char *text;
  size_t inputCount;
  const ArgandTensorInfo *const *inputs;
  size_t resultCount;
  const ArgandTensorInfo *const *results;
  size_t weightCount;
  const ArgandTensorInfo *const *weights;
  size_t constraintCount;
  /** Python expressions over the symbols, which every call must satisfy. */
  const char *const *constraints;
  /** The source line that caused each, or "". */
  const char *const *constraintSources;
  size_t targetCount;
  /** Such as "x86-64-v3" and "sm_90", by preference. */
  const char *const *targets;
  /** The one that is loaded, and where. Null and zero if none is. */
  const char *target;
  DLDevice device;
} ArgandDescription;

/** The description, and all that it points to, lives as long as the program. */
ArgandStatus argandDescribe(const ArgandProgram *program,
                            const ArgandDescription **description);

/*===-- Running -----------------------------------------------------------===*/

/** A contiguous tensor that a call needs. It is never empty. */
typedef struct ArgandAllocation {
  size_t structSize;
  size_t bytes;
  /** The address must be a multiple of this. 64 is faster on a CPU. */
  size_t alignment;
  /** Its position among the results, or -1 for an intermediate. */
  int64_t result;
  DLDevice device;
  DLDataType dtype;
  int32_t ndim;
  const int64_t *shape;
  void *stream;
} ArgandAllocation;

typedef struct ArgandRunOptions {
  size_t structSize;
  /** The most CPU threads to use. 0 is one for each processor. */
  size_t threads;
  /** The `CUstream` or `cudaStream_t` that launches join. */
  void *stream;
  /** Returns memory on the program's device, or null to fail the call. It runs
   * on the calling thread, and must not use the program. The default takes
   * from the heap, or from the GPU's default pool. */
  void *(*allocate)(void *context, const ArgandAllocation *allocation);
  /** If not null, is called once for each address that `allocate` gave: for a
   * result by its deleter, and otherwise before the call returns. On a GPU,
   * launches on `stream` may still be using the memory. */
  void (*release)(void *context, void *data, void *stream);
  void *context;
} ArgandRunOptions;

/** Runs the program on its inputs, in the description's order. They may have
 * any strides and `byte_offset`, and are not copied.
 *
 * On success each of `results` is a tensor, to be freed by its `deleter`. On
 * failure each is null. A call that is refused for its arguments writes to no
 * input. On a GPU, a call returns once its kernels have joined the stream.
 *
 * If the program writes to a weight, calls from several threads take turns. */
ArgandStatus argandRun(ArgandProgram *program, const DLTensor *inputs,
                       size_t inputCount, DLManagedTensor **results,
                       size_t resultCount, const ArgandRunOptions *options);

/** Waits for the stream, and reports any error that a GPU has found in the data
 * of this program's calls. On the CPU, `argandRun` reports it. */
ArgandStatus argandCheck(ArgandProgram *program, void *stream);

/*===-- Refitting ---------------------------------------------------------===*/

enum {
  /** Weights that are left out keep their values. */
  ArgandRefitPartly = 1
};

typedef struct ArgandRefitOptions {
  size_t structSize;
  uint64_t flags;
} ArgandRefitOptions;

/** Replaces weights with copies of the tensors, which may be on the host or on
 * the program's device. All are replaced or none, and a call in another thread
 * sees either the old or the new.
 *
 * Every weight is needed but for those that are transient, literal or unused.
 * Any name of a tied weight will do, and if several are given their values must
 * be equal. */
ArgandStatus argandRefit(ArgandProgram *program, const char *const *names,
                         const DLTensor *tensors, size_t count,
                         const ArgandRefitOptions *options);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif /* ARGAND_RUNTIME_H */
