// A save that release 1.0 loaded under some limits must always load under them, so no cost may rise.
#include "support/test.hpp"
#include "worlds.hpp"

namespace ecsnap::test {
namespace {

constexpr std::array counted_limits = {&Limits::decoded_bytes, &Limits::memory_bytes, &Limits::elements};

/// The least of each limit under which release 1.0 loaded a file, on x86-64 with libstdc++.
struct Pinned {
  std::string name;
  bool with_types;
  std::vector<std::uint64_t> least;
  std::uint64_t memory_to_verify;

  [[nodiscard]] std::filesystem::path path() const {
    return std::filesystem::path(ECSNAP_GOLDEN_FOLDER) / "files" / "saved" / (name + ".snap");
  }
};

const Pinned pinned[] = {
    {"village-none", true, {7761, 150248, 7}, 149735}, {"village-none", false, {7761, 149702, 3}, 149735},
    {"crowd-zstd", true, {26009, 69287, 83}, 74733},   {"crowd-zstd", false, {26009, 74733, 0}, 74733},
    {"decimals", false, {5251, 17040, 0}, 17040},      {"several-worlds", false, {8297, 149938, 3}, 149971},
    {"attachments", false, {72180, 71297, 0}, 71297},  {"travellers-1.0", false, {4135, 28681, 40}, 28681},
};

Result<LoadResult> load_under(const Pinned& file, const Limits& limits) {
  Model model;
  return (file.with_types ? golden::snapshotter() : Snapshotter())
      .load(model, file.path(), {.allow_newer_migrations = true, .limits = limits});
}

TEST_CASE("The golden files load and verify under the least limits that release 1.0 needed") {
  for (const Pinned& file : pinned) {
    CAPTURE(file.name, file.with_types);
    Limits limits;
    for (std::size_t i = 0; i < counted_limits.size(); ++i) limits.*counted_limits[i] = file.least[i];
    REQUIRE_OK(load_under(file, limits));
    REQUIRE_OK(
        verify(file.path(), {file.least[0], file.memory_to_verify, limits.entities, limits.pools, file.least[2]}));

    for (std::size_t i = 0; i < counted_limits.size(); ++i) {
      if (file.least[i] == 0) continue;
      Limits halved = limits;
      halved.*counted_limits[i] /= 2;
      REQUIRE_ERROR(load_under(file, halved), ErrorCode::limit, "Limits::");
      if (!file.with_types) REQUIRE_ERROR(verify(file.path(), halved), ErrorCode::limit, "Limits::");
    }
  }
}

}  // namespace
}  // namespace ecsnap::test
