// Writes whatever it is given as a snapshot, under no limits.
#pragma once

#include "crafted.hpp"

namespace ecsnap::crafted {

struct Lanes {
  std::string keys = {};
  std::string shape = {};
  std::string fixed = {};
  std::string side = {};
};

struct Forge {
  struct Pool {
    PoolInfo info;
    Lanes row = {};             ///< Every row is the same.
    std::uint32_t spacing = 1;  ///< Between the slots of its owners.
  };

  Manifest manifest = {{}, {}, {{}}, {}};  ///< Each of its worlds gets all that follows.
  std::uint32_t entities = 1;
  std::vector<Pool> pools = {};
  std::vector<Lanes> shared = {};  ///< A row each, with the keys of the first.

  [[nodiscard]] std::string bytes() const;
};

Schema schema_of(std::vector<Schema::Node> nodes);
Schema::Node holding(Kind kind, std::uint32_t item, std::uint32_t count = 0);
/// A file of one entity with one component.
std::string one_row(std::string id, std::vector<Schema::Node> nodes, Lanes row);

std::string varints(std::initializer_list<std::uint64_t> numbers);
std::string u32(std::size_t number);
std::string sized(std::string_view text);
std::string times(std::size_t count, std::string_view part);
std::string joined(std::size_t count, const std::function<std::string(std::size_t)>& part);
/// Names of one length, which sort as their numbers do.
std::string numbered(std::size_t number);

}  // namespace ecsnap::crafted
