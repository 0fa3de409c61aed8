// The worlds that the saved golden files hold. Like the files, they never change, so they share no type with other
// tests.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <ecsnap/ecsnap.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ecsnap::golden {

struct Place {
  float x = 0, y = 0;
  bool operator==(const Place&) const = default;
};
ECSNAP_FIELDS(Place, x, y);

struct Numbers {
  bool flag = false;
  std::int8_t i8 = 0;
  std::uint8_t u8 = 0;
  std::int16_t i16 = 0;
  std::uint16_t u16 = 0;
  std::int32_t i32 = 0;
  std::uint32_t u32 = 0;
  std::int64_t i64 = 0;
  std::uint64_t u64 = 0;
  float f32 = 0;
  double f64 = 0;
  Entity entity = {};
  bool operator==(const Numbers&) const = default;
};
ECSNAP_FIELDS(Numbers, flag, i8, u8, i16, u16, i32, u32, i64, ECSNAP_FIELD(u64, .read_only = true), f32, f64, entity);

enum class Mood : std::int8_t { grim = -1, calm, merry };
ECSNAP_ENUM(Mood, grim, calm, merry);

struct Hero {
  std::string name = {};
  Mood mood = Mood::calm;
  std::chrono::milliseconds rest = {};
  std::array<std::uint16_t, 3> dice = {};
  std::map<std::string, std::int32_t> purse = {};
  std::optional<Place> home = {};
  std::variant<std::int32_t, std::string> goal = {};
  bool operator==(const Hero&) const = default;
};
ECSNAP_FIELDS(Hero, name, mood, rest, dice, purse, home, goal);

struct Link {
  std::int32_t value = 0;
  std::shared_ptr<Link> next = {};
};
ECSNAP_FIELDS(Link, value, next);

/// Keyed.
struct Quest {
  Numbers numbers = {};
  Hero giver = {};
  std::vector<float> path = {};
  std::shared_ptr<Link> chain = {};

  void serialize(Serializer& s);
};

/// Hand-written.
struct Wound {
  std::int32_t depth = 0;
  Entity by = {};
  bool operator==(const Wound&) const = default;
};

struct Asleep {};

/// The key is `name`.
struct Gate {
  std::string name = {};
  Entity next = {};
  std::vector<ecsnap::Link> opens = {};
};
ECSNAP_FIELDS(Gate, name, next, opens);

Snapshotter snapshotter();

/// The least or the greatest of each kind.
Numbers extremes();
Hero ada();

/// Entities 0, 1v1 and 3, a free slot, a scene, a named pool, a resource, shared objects and each kind of formatter.
/// It is too small for columns, so its uncompressed bytes do not depend on how the writer chooses filters.
World village();
/// Enough rows, in enough patterns, for the writer to use filters and streams.
World crowd();
/// The gates "a" to "d", and then an entity with no key. Each gate names the next entity, and has a link of each kind.
World gates();

}  // namespace ecsnap::golden
