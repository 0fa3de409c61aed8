// Takes worlds through JSON.
#pragma once

#include <ecsnap/interchange.hpp>

#include "support/test.hpp"

namespace ecsnap::test {

inline std::string uncompressed(const Snapshot& snapshot) {
  MemoryBackend out;
  must(Snapshotter().save(snapshot, out, {.codec = Codec::none}));
  return as_string(out.bytes());
}

/// Requires that the JSON gives the very same file back, and the same text again.
inline std::string lossless_json(const Snapshot& snapshot) {
  std::string text = must(interchange::to_json(snapshot));
  INFO(text.substr(0, 4000));
  const Snapshot back = must(interchange::from_json(text));
  REQUIRE(must(interchange::to_json(back)) == text);
  REQUIRE((uncompressed(back) == uncompressed(snapshot)));
  return text;
}

inline std::string tidied(std::string_view text) { return lossless_json(must(interchange::from_json(text))); }

inline std::string replaced(std::string text, std::string_view part, std::string_view by) {
  REQUIRE(contains(text, part));
  return text.replace(text.find(part), part.size(), by);
}

}  // namespace ecsnap::test
