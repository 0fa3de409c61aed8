#pragma once

#include <vector>

#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::detail {

/// Makes records from JSON, by their pool's schema.
class RowParser {
 public:
  explicit RowParser(Budget& budget) noexcept : out_({budget}) {}

  /// With `literal`, a key that starts with "$" means nothing special. The error gives the line and the field.
  [[nodiscard]] Result<Record> parse(KeptData& kept, const Json& row, bool literal = false);
  /// Where the last record has entities that were given by id alone. Their generations are 0, for the caller to set.
  [[nodiscard]] std::span<const std::size_t> bare_ids() const noexcept { return bare_ids_; }

 private:
  /// Where a fixed part goes. It is no pointer, since the lane may move.
  struct Place {
    Bytes* lane;
    std::size_t offset;
    [[nodiscard]] std::byte* at() const noexcept { return lane->data() + offset; }
  };

  bool value(std::uint32_t index, const Json& given, Place place);
  bool item(std::uint32_t node, const Json& given);
  bool fields(const Schema::Node& node, const Json& given, Place place);
  bool positions(const Schema::Node& node, const Json& given, Place place);
  bool alternative(const Schema::Node& node, const Json& given);
  bool enumerator(const Schema::Node& node, const Json& given, Place place);
  bool scalar(Kind kind, const Json& given, Place place);
  bool entity(const Json& given, Place place);
  bool text(const Json& given);
  bool opaque(const Json& given);
  bool keyed(const Json& given);
  bool keyed_scalar(Kind kind, const Json& given);
  bool keyed_number(const Json& given);
  bool keyed_wrapper(Kind kind, const Json& inner);
  bool keyed_object(const Json& given);
  bool raw_decimal(const Json& given);
  template <class Item>
  bool list(const Json& given, Item write_item);
  bool extend_side(std::size_t size, Place& place);
  bool search_cost(std::size_t candidates) { return out_.charge(Cost::elements, candidates / 16); }
  bool wrong(const Json& given, std::string_view why);
  bool unfit(const Json& given, std::string_view wanted);

  ValueWriter out_;
  const Schema* schema_ = nullptr;
  bool literal_ = false;
  std::uint64_t line_ = 0;
  std::vector<Place> bare_places_;
  std::vector<std::size_t> bare_ids_;
};

}  // namespace ecsnap::detail
