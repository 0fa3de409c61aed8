#pragma once

#include <functional>
#include <vector>

#include "ecsnap/formatters/detail/value_io.hpp"
#include "folded_list.hpp"
#include "key_set.hpp"

namespace ecsnap::detail {

/// Gives the live entity that has an id, if there is one.
using EntityFinder = std::function<std::optional<Entity>(std::uint32_t id)>;

/// Turns values of JSON into their stored form, by their schema.
class RowParser {
 public:
  /// What a value is parsed as.
  struct Target {
    const Schema& schema;
    std::uint32_t node;
    KeyTable& keys;        ///< It gains the keys that are new.
    const PoolInfo* pool;  ///< For messages. It may be null.
  };

  /// With `entities`, which it borrows, an id alone means the entity that has it there.
  explicit RowParser(Budget& budget, const EntityFinder* entities = nullptr) noexcept
      : out_({budget}), entities_(entities) {}

  /// Parses one value into `lanes`. With `literal`, a key that starts with "$" means nothing special. The error gives
  /// the line and the field.
  [[nodiscard]] Result<void> parse(const Target& target, const Json& row, bool literal = false);
  /// Has the last value. Its fixed part is at the start of the side lane.
  [[nodiscard]] ValueWriter& lanes() noexcept { return out_; }
  /// Where that side lane has entities that were given by id alone. Unless `entities` has them, the caller sets their
  /// generations.
  [[nodiscard]] std::span<const std::size_t> bare_ids() const noexcept { return bare_ids_; }
  /// Whether the last value has a keyed number or a key that may be an id, and does not say what it is.
  [[nodiscard]] bool may_hold_ids() const noexcept { return may_hold_ids_; }
  /// Whether any keyed value so far had a hint.
  [[nodiscard]] bool met_hints() const noexcept { return met_hints_; }
  /// Fails if a map or a set of any value so far has one entity as two keys, by its id alone and by its handle.
  [[nodiscard]] Result<void> check_keys(const std::function<std::uint32_t(std::uint32_t)>& generation_of);

 private:
  /// Where a fixed part goes in the side lane. It is no pointer, since the lane may move.
  using Place = std::size_t;

  /// What the key of a list's item is.
  enum class KeyPlace : std::uint8_t { none, whole_item, first_of_pair, first_of_keyed_pair };
  /// Those of one map or set so far.
  struct Keys {
    KeySet all;
    std::size_t item = 0;      ///< The one that is being parsed.
    bool has_handles = false;  ///< An entity in one was given with its generation.
    std::string where;         ///< For a message, once the check is put off.
  };
  /// How far the parser had come when a key began.
  struct KeyStart {
    std::size_t shape;
    std::size_t side;
    std::size_t bare_ids;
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
  /// Fails for the first member that is no field, or else for the field that is `missing`.
  bool refuse_fields(const Schema::Node& node, const Json& given, std::string_view missing);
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

  // These are in key_checker.cpp.
  /// Adds what was written since `start` to `keys`.
  bool add_key(const Json& given, const KeyStart& start, Keys& keys);
  /// Fails if a key is repeated. That takes the place of the error of a later item, where `parsed` is false.
  bool end_keys(const Json& list, KeyPlace place, Keys& keys, bool parsed);
  /// Keeps the keys for `check_keys`.
  bool put_off(const Json& list, Keys keys);
  [[nodiscard]] KeyStart key_start() const noexcept {
    return {out_.shape.size(), out_.side.size(), bare_ids_.size(), zero_signs_.size(), nans_, handles_};
  }
  template <class Item>
  bool list_with_keys(const Json& given, KeyPlace place, Item write_item) {
    Keys keys;
    const bool parsed = list(given, [&](const Json& one, std::size_t position) {
      keys.item = position;
      return write_item(one, keys);
    });
    return place == KeyPlace::none ? parsed : end_keys(given, place, keys, parsed);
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
    return out_.charge(Cost::elements, item_count(given)) &&
           out_.nested([&] { return each_position(given, write_item); });
  }
  template <class Item>
  bool each_position(const Json& given, Item write_item) {
    std::size_t position = 0;
    return each_item(given, [&](const Json& one) {
      if (!write_item(one, position)) return out_.within(position);
      ++position;
      return true;
    });
  }
  static bool is_pair(const Json& given) noexcept { return given.type == Json::Type::array && given.items.size() == 2; }
  bool extend_side(std::size_t size, Place& place);
  [[nodiscard]] std::byte* at(Place place) noexcept { return out_.side.data() + place; }
  bool search_cost(std::size_t candidates) { return out_.charge(Cost::elements, candidates / 16); }
  bool wrong(const Json& given, std::string_view why);
  bool unfit(const Json& given, std::string_view wanted);

  ValueWriter out_;
  const EntityFinder* entities_;
  const PoolInfo* pool_ = nullptr;
  const Schema* schema_ = nullptr;
  bool literal_ = false;
  bool may_hold_ids_ = false;
  bool met_hints_ = false;
  std::uint64_t nans_ = 0;
  std::uint64_t handles_ = 0;
  std::uint64_t line_ = 0;
  Buffer<Place> zero_signs_;  // The bytes that make a zero negative.
  Buffer<Place> bare_ids_;
  std::vector<Keys> unsettled_keys_;
};

}  // namespace ecsnap::detail
