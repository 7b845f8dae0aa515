//===- Files.cpp - Reading a file, and replacing one at a stroke ----------===//

#include "argand/Runtime/Files.h"

#include "argand/Runtime/Message.h"

#include <atomic>
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

using namespace argand;
using namespace argand::runtime;
namespace fs = std::filesystem;

/// As Linux does when it opens a file.
static constexpr int maxLinks = 40;

static Error failTo(std::string_view action, const std::string &path,
                    int code = errno) {
  return makeError(Error::Kind::System, "cannot ", action, " '", path,
                   "': ", std::generic_category().message(code));
}

Descriptor::~Descriptor() {
  if (isOpen())
    close(number);
}

Expected<InputFile> InputFile::open(const std::string &path) {
  if (path.find('\0') != std::string::npos)
    return failTo("read", path.substr(0, path.find('\0')), EINVAL);
  // Opening a pipe would otherwise wait for a writer.
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (!file.isOpen() || fstat(file.get(), &status) != 0)
    return failTo("read", path);
  if (!S_ISREG(status.st_mode))
    return makeError(Error::Kind::System, "cannot read '", path, "': it is ",
                     S_ISDIR(status.st_mode) ? "a directory"
                                             : "not a regular file");
  return InputFile(path, std::move(file), status.st_size);
}

MaybeError InputFile::read(void *data, uint64_t count) {
  auto *next = static_cast<char *>(data);
  while (count > 0) {
    ssize_t done = ::read(file.get(), next, count);
    if (done == 0)
      return makeError(Error::Kind::Format, "'", path, "' is cut short");
    if (done < 0 && errno == EINTR)
      continue;
    if (done < 0)
      return failTo("read", path);
    next += done;
    count -= done;
  }
  return std::nullopt;
}

static bool writeAll(const Descriptor &file,
                     std::span<const std::string_view> parts) {
  for (std::string_view part : parts)
    while (!part.empty()) {
      ssize_t done = write(file.get(), part.data(), part.size());
      if (done < 0 && errno != EINTR)
        return false;
      part.remove_prefix(std::max<ssize_t>(done, 0));
    }
  return true;
}

/// Where a chain of links ends, even if nothing is there yet.
static fs::path followLinks(fs::path path) {
  for (int count = 0; count < maxLinks; ++count) {
    std::error_code error;
    fs::path next = fs::read_symlink(path, error);
    if (error)
      break;
    path = path.parent_path() / next;
  }
  return path;
}

/// Calls `create` with fresh names in the directory until one is free. Returns
/// that name, or an empty one and leaves `errno` set.
template <typename Create>
static std::string createTemporary(const fs::path &directory, Create create) {
  static std::atomic<uint64_t> count;
  while (true) {
    std::string name =
        directory / concat(".argand-", getpid(), "-", count++, ".tmp");
    if (create(name.c_str()))
      return name;
    if (errno != EEXIST)
      return "";
  }
}

MaybeError runtime::replaceFile(const std::string &path,
                                std::span<const std::string_view> parts) {
  if (path.find('\0') != std::string::npos)
    return failTo("write", path.substr(0, path.find('\0')), EINVAL);
  struct stat old = {};
  bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT)
    return failTo("write", path);
  if (exists && !S_ISREG(old.st_mode)) {
    Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device.isOpen() || !writeAll(device, parts))
      return failTo("write", path);
    return std::nullopt;
  }

  fs::path target = followLinks(path);
  fs::path directory = target.has_parent_path() ? target.parent_path() : ".";
  // A file with no name leaves nothing behind if the process is killed. Naming
  // it later takes /proc, and not every file system has such files.
  constexpr mode_t anyone = 0666;
  int number =
      access("/proc/self/fd", X_OK) == 0
          ? open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, anyone)
          : -1;
  std::string temporary;
  if (number < 0)
    temporary = createTemporary(directory, [&](const char *name) {
      number = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, anyone);
      return number >= 0;
    });
  Descriptor file(number);
  // The data is worth having even where the mode cannot be kept.
  if (exists && file.isOpen())
    std::ignore = fchmod(number, old.st_mode & 0777);

  bool isWritten = file.isOpen() && writeAll(file, parts) && fsync(number) == 0;
  if (isWritten && temporary.empty()) {
    std::string unnamed = concat("/proc/self/fd/", number);
    temporary = createTemporary(directory, [&](const char *name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name,
                    AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (!isWritten || temporary.empty() ||
      rename(temporary.c_str(), target.c_str()) != 0) {
    Error error = failTo("write", path);
    if (!temporary.empty())
      unlink(temporary.c_str());
    return error;
  }
  if (Descriptor entries(open(directory.c_str(), O_RDONLY | O_CLOEXEC));
      entries.isOpen())
    fsync(entries.get());
  return std::nullopt;
}
