//===- Status.cpp - Where kernels report errors in the data ---------------===//

#include "argand/Runtime/Status.h"

#include "argand/Runtime/Message.h"

#include <atomic>

using namespace argand::runtime;

static constexpr size_t wordsPerAssertion = 2;

static Error explain(const Assertion &assertion, int64_t value) {
  std::string message = assertion.message;
  for (size_t at = message.find("{}"); at != std::string::npos;
       at = message.find("{}", at))
    message.replace(at, 2, concat(value));
  return makeError(Error::Kind::Data, message, citeSource(assertion.source));
}

Expected<Status> Status::create(std::span<const Assertion> assertions,
                                const Backend &backend) {
  Status status;
  if (assertions.empty())
    return status;
  Expected<MappedWords> words =
      backend.mapWords(wordsPerAssertion * assertions.size());
  if (!words)
    return words.takeError();
  status.assertions = assertions;
  status.words = std::move(*words);
  return status;
}

int64_t Status::getAddress(uint32_t assertion) const {
  return words.address +
         static_cast<int64_t>(assertion * wordsPerAssertion * sizeof(int64_t));
}

MaybeError Status::take() const {
  MaybeError error;
  int64_t *word = words.host.get();
  for (const Assertion &assertion : assertions) {
    // Only the flag is cleared, since a kernel that is still running may have
    // written the value and not yet the flag.
    std::atomic_ref flag(word[0]), value(word[1]);
    if (flag.load() != 0 && flag.exchange(0) != 0 && !error)
      error = explain(assertion, value.load());
    word += wordsPerAssertion;
  }
  return error;
}
