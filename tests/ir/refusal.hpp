// Checks the message of the error with which something is refused.
#pragma once

#include <gmock/gmock.h>

#include "samebits/error.hpp"

namespace samebits {

/// Matches a function that throws an Error of this kind, whose message holds all of `parts`.
auto fails_with(ErrorKind kind, const auto&... parts) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::kind, kind),
                                               testing::Property(&Error::what, testing::HasSubstr(parts))...));
}

}  // namespace samebits
