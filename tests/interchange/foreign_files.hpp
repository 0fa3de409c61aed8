// Files as other programs write them.
#pragma once

#include <ecsnap/interchange.hpp>

namespace ecsnap::test {

/// A ZenECS world of entities 1, 3v2 and 6, which hands out 4v1, 2v3 and then 7. Index 5 is reserved.
struct ZenFile {
  struct Row {
    std::int32_t index;
    std::string payload;
  };
  struct Pool {
    std::string id;
    std::string type;
    std::vector<Row> rows;
  };

  std::int32_t next_id = 7;
  std::vector<std::int32_t> generations = {0, 0, 3, 2, 1, 0, 0, 0, 0, 0};
  std::vector<std::int32_t> free = {4, 2};
  std::string alive = {0b0100'1010, 0, 0, 0};
  std::vector<Pool> pools = {};

  [[nodiscard]] std::string bytes() const;
};

/// Little-endian.
std::string int32s(std::initializer_list<std::int32_t> numbers);
std::string gzip(std::string_view bytes);

Result<Snapshot> read_any(std::string_view bytes, const interchange::Options& options = {});
/// As a binary file, uncompressed.
std::string plain_bytes(const Snapshot& snapshot);

}  // namespace ecsnap::test
