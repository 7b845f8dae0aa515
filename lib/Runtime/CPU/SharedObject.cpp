//===- SharedObject.cpp - A library loaded into this process --------------===//

#include "CPU/SharedObject.h"

#include "argand/Runtime/Message.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace argand::runtime;

static Error makeSystemError(std::string_view call) {
  return makeError(Error::Kind::System, call, ": ",
                   std::generic_category().message(errno));
}

/// A path to an open file that no other loaded library has.
///
/// `dlopen` returns any loaded library of the same path, and descriptors are
/// reused. So the path also spells the file's inode number, which is taken for
/// as long as the library is mapped, in binary digits that lead nowhere: "./"
/// and "/".
static Expected<std::string> getUniquePath(int file) {
  struct stat status;
  if (fstat(file, &status) != 0)
    return makeSystemError("fstat");
  // A debugger reads the path too, and would take "self" to mean itself.
  char folder[PATH_MAX];
  if (!realpath("/proc/self/fd", folder))
    return makeSystemError("/proc/self/fd");

  std::string path = concat(folder, "/");
  for (ino_t bits = status.st_ino; bits != 0; bits /= 2)
    path += bits % 2 ? "./" : "/";
  return concat(path, file);
}

static Expected<SharedObject> openThrough(int file, std::string_view image) {
  while (!image.empty()) {
    ssize_t written = write(file, image.data(), image.size());
    if (written >= 0)
      image.remove_prefix(written);
    else if (errno != EINTR)
      return makeSystemError("write");
  }
  Expected<std::string> path = getUniquePath(file);
  if (!path)
    return path.takeError();
  return SharedObject::open(*path);
}

Expected<SharedObject> SharedObject::open(const std::string &name) {
  SharedObject object;
  object.handle.reset(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!object.handle)
    return makeError(Error::Kind::System, dlerror());
  return object;
}

Expected<SharedObject> SharedObject::openImage(std::string_view image) {
  // LLVM's code calls these for what a processor lacks, such as conversions of
  // f16. An image names no library, so it sees only those of the global scope.
  // If one is missing, an image that needs it fails by the function's name.
  static std::once_flag shared;
  std::call_once(shared, [] {
    for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
      dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  });

  int file = memfd_create("argand-kernels", MFD_CLOEXEC);
  if (file < 0)
    return makeSystemError("memfd_create");
  Expected<SharedObject> object = openThrough(file, image);
  close(file);
  return object;
}

void *SharedObject::find(const std::string &name) const {
  // To `dlsym` a null handle means the whole process.
  return handle ? dlsym(handle.get(), name.c_str()) : nullptr;
}

void SharedObject::Closer::operator()(void *handle) const { dlclose(handle); }
