#pragma once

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

 private:
  /// Where a fixed part goes. It is no pointer, since the lane may move.
  struct Place {
    Bytes* lane;
    std::size_t offset;
    [[nodiscard]] std::byte* at() const noexcept { return lane->data() + offset; }
  };

  /// Those of one map or set so far, as they are stored.
  using Keys = std::set<std::string>;
  struct KeyStart {
    std::size_t shape;
    std::size_t side;
    std::uint64_t nans;
  };

  bool value(std::uint32_t index, const Json& given, Place place);
  bool item(std::uint32_t node, const Json& given);
  bool items(std::uint32_t index, const Json& given);
  bool map_item(std::uint32_t index, const Json& given, Keys& keys);
  [[nodiscard]] KeyStart key_start() const noexcept { return {out_.shape.size(), out_.side.size(), nans_}; }
  /// Fails if what was written since `start`, with the key's fixed part if that lies before it, is among `keys`.
  bool add_key(const Json& given, const KeyStart& start, ByteSpan fixed, Keys& keys);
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
  const Schema* schema_ = nullptr;
  bool literal_ = false;
  bool may_hold_ids_ = false;
  bool met_hints_ = false;
  std::uint64_t nans_ = 0;
  std::uint64_t line_ = 0;
  std::vector<Place> bare_places_;
  std::vector<std::size_t> bare_ids_;
};

}  // namespace ecsnap::detail
