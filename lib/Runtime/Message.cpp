//===- Message.cpp - Putting error messages together ----------------------===//

#include "argand/Runtime/Message.h"

using namespace argand;

std::string runtime::join(std::span<const std::string> items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i)
    text += concat(i == 0 ? "" : ", ", items[i]);
  return text;
}

std::string runtime::printShape(std::span<const int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += concat(text.empty() ? "" : ", ", size);
  return concat("[", text, "]");
}
