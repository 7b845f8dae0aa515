//===- Files.h - Reading a file, and replacing one at a stroke ------------===//

#ifndef ARGAND_RUNTIME_FILES_H
#define ARGAND_RUNTIME_FILES_H

#include "argand/Runtime/Error.h"

#include <span>
#include <string_view>

namespace argand::runtime {

class Descriptor {
public:
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept
      : number(std::exchange(other.number, -1)) {}
  ~Descriptor();

  bool isOpen() const { return number >= 0; }
  int get() const { return number; }

private:
  int number;
};

class InputFile {
public:
  /// It must be a regular file.
  static Expected<InputFile> open(const std::string &path);

  uint64_t getSize() const { return size; }
  /// Reads the next bytes, all of which must be there.
  [[nodiscard]] MaybeError read(void *data, uint64_t count);

private:
  InputFile(std::string path, Descriptor file, uint64_t size)
      : path(std::move(path)), file(std::move(file)), size(size) {}

  std::string path;
  Descriptor file;
  uint64_t size;
};

/// Writes the parts beside `path`, and renames the file once it is on the disk.
/// A link is followed, and a device or a pipe is written to directly.
[[nodiscard]] MaybeError replaceFile(const std::string &path,
                                     std::span<const std::string_view> parts);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_FILES_H
