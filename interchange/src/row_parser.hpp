#pragma once

#include <functional>
#include <set>
#include <vector>

#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::detail {

/// Makes records from JSON, by their pool's schema.
class RowParser {
 public:
  /// With `entities`, an id alone means the entity that has it there.
  explicit RowParser(Budget& budget, const EntityTable* entities = nullptr) noexcept
      : out_({budget}), entities_(entities) {}

  /// With `literal`, a key that starts with "$" means nothing special. The error gives the line and the field.
  [[nodiscard]] Result<Record> parse(KeptData& kept, const Json& row, bool literal = false);
  /// Where the last record has entities that were given by id alone. Unless `entities` has them, the caller
  /// sets their generations.
  [[nodiscard]] std::span<const std::size_t> bare_ids() const noexcept { return bare_ids_; }
  /// Whether the last record has a keyed number or a key that may be an id, and does not say what it is.
  [[nodiscard]] bool may_hold_ids() const noexcept { return may_hold_ids_; }
  /// Whether any keyed value so far had a hint.
  [[nodiscard]] bool met_hints() const noexcept { return met_hints_; }
  /// Fails if a map or a set of any record so far has one entity as two keys, by its id alone and by its handle.
  [[nodiscard]] Result<void> check_keys(const std::function<std::uint32_t(std::uint32_t)>& generation_of) const;

 private:
  /// Where a fixed part goes. It is no pointer, since the lane may move.
  struct Place {
    Bytes* lane;
    std::size_t offset;
    [[nodiscard]] std::byte* at() const noexcept { return lane->data() + offset; }
  };

  struct Key {
    std::string stored;
    std::vector<std::size_t> bare_ids = {};  ///< Where in `stored` they are.
    bool operator<(const Key& other) const noexcept { return stored < other.stored; }
  };
  /// Those of one map or set so far.
  struct Keys {
    std::set<Key> all;
    bool has_handles = false;  ///< An entity in one was given with its generation.
    std::string where;         ///< For a message, once the check is put off.
  };
  /// How far the parser had come when a key began.
  struct KeyStart {
    std::size_t shape;
    std::size_t side;
    std::size_t bare_places;
    std::size_t zero_signs;
    std::uint64_t nans;
    std::uint64_t handles;
    // The key's fixed part, if that lies before `side` in its lane.
    std::size_t fixed = 0;
    std::size_t fixed_size = 0;
  };

  bool value(std::uint32_t index, const Json& given, Place place);
  bool item(std::uint32_t node, const Json& given);
  bool items(std::uint32_t index, const Json& given);
  bool map_item(std::uint32_t index, const Json& given, Keys& keys);
  bool check_bits(std::uint32_t index, const Json& given, Place place);
  /// Writes the count and the units.
  bool code_units(Kind unit, const Json& given);
  bool fields(const Schema::Node& node, const Json& given, Place place);
  bool positions(const Schema::Node& node, const Json& given, Place place);
  bool alternative(const Schema::Node& node, const Json& given);
  bool enumerator(const Schema::Node& node, const Json& given, Place place);
  bool scalar(Kind kind, const Json& given, Place place);
  bool entity(const Json& given, Place place);
  bool text(const Json& given);
  bool opaque(const Json& given);

  // These are in keyed_parser.cpp. A `hint` is one that has been written for the value.
  bool keyed(const Json& given, std::string_view hint = {});
  bool keyed_hint(const Json& given, std::string_view hint);
  bool keyed_key(const Json& given, std::string_view key);
  bool keyed_list(const Json& given, std::string_view hint);
  bool keyed_map_item(const Json& given, Keys& keys);
  bool keyed_text(Kind unit, const Json& inner);
  bool keyed_scalar(Kind kind, const Json& given);
  bool keyed_number(const Json& given);
  bool keyed_wrapper(Kind kind, const Json& inner, std::string_view hint);
  bool keyed_object(const Json& given);
  bool raw_decimal(const Json& given);

  // These two are in key_checker.cpp.
  /// Fails if what was written since `start` is among `keys`.
  bool add_key(const Json& given, const KeyStart& start, Keys& keys);
  /// Keeps the keys for `check_keys`, if any has an id whose generation is still to come.
  bool put_off(const Json& list, Keys keys);
  [[nodiscard]] KeyStart key_start() const noexcept {
    return {out_.shape.size(), out_.side.size(), bare_places_.size(), zero_signs_.size(), nans_, handles_};
  }
  template <class Item>
  bool list_with_keys(const Json& given, Item write_item) {
    Keys keys;
    return list(given, [&](const Json& one) { return write_item(one, keys); }) &&
           (!keys.has_handles || put_off(given, std::move(keys)));
  }
  /// For a type of the game's own, which may tell 0 from -0.
  template <class Write>
  bool with_own_equality(Write write) {
    const std::size_t before = zero_signs_.size();
    const bool written = write();
    zero_signs_.resize(before);
    return written;
  }

  template <class Item>
  bool list(const Json& given, Item write_item) {
    return out_.charge(Cost::elements, given.items.size()) && out_.nested([&] {
      for (std::size_t i = 0; i < given.items.size(); ++i)
        if (!write_item(given.items[i])) return out_.within(i);
      return true;
    });
  }
  static bool is_pair(const Json& given) noexcept { return given.type == Json::Type::array && given.items.size() == 2; }
  bool extend_side(std::size_t size, Place& place);
  bool search_cost(std::size_t candidates) { return out_.charge(Cost::elements, candidates / 16); }
  bool wrong(const Json& given, std::string_view why);
  bool unfit(const Json& given, std::string_view wanted);

  ValueWriter out_;
  const EntityTable* entities_;
  const KeptData* kept_ = nullptr;
  const Schema* schema_ = nullptr;
  bool literal_ = false;
  bool may_hold_ids_ = false;
  bool met_hints_ = false;
  std::uint64_t nans_ = 0;
  std::uint64_t handles_ = 0;
  std::uint64_t line_ = 0;
  std::vector<Place> zero_signs_;  // The bytes that make a zero negative.
  std::vector<Keys> unsettled_keys_;
  std::vector<Place> bare_places_;
  std::vector<std::size_t> bare_ids_;
};

}  // namespace ecsnap::detail
