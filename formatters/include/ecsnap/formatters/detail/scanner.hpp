#pragma once

#include <vector>

#include "ecsnap/core/schema.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// Checks stored values by their schema alone, and passes over them or copies them. It is how data of an unknown type
/// is kept, merged and hashed.
class Scanner {
 public:
  /// An entity or the number of a shared object.
  struct Reference {
    Kind kind;
    std::byte* at;
  };

  Scanner(const Schema& schema, ValueReader& in) noexcept : schema_(schema), in_(in) {}

  /// Passes over one value, whose fixed part has been taken already.
  bool skip(std::uint32_t node, const std::byte* fixed) { return value(node, fixed); }
  /// Passes over a keyed value whose tag has been read.
  bool skip_keyed(Kind tag) { return keyed(tag); }
  /// Passes over the places of the entities in an opaque record of `size` bytes.
  bool opaque_references(std::uint64_t size, const std::byte* record);

  /// Passes over the next row and finds its references, which must not be changed. It charges what `copy_row` would.
  bool pass_row();
  /// Appends the next row to `out`, with its keys numbered as `out` numbers them, and its hints if `out` takes any.
  bool copy_row(ValueWriter& out);
  /// Appends the next keyed value, with its tag.
  bool copy_keyed(ValueWriter& out);
  /// Appends only the shape of one value, whose fixed part has been taken already.
  bool copy_shape(std::uint32_t node, const std::byte* fixed, ValueWriter& out);
  /// Those of the last row. The caller may change those of a copy, before it writes more.
  [[nodiscard]] std::span<const Reference> references() const noexcept { return references_; }

 private:
  struct Pass;

  bool value(std::uint32_t index, const std::byte* fixed);
  bool wrapped(std::uint32_t index, const std::byte* fixed);
  bool within_wrappers(std::uint32_t index);
  bool members(std::uint32_t index, const std::byte* fixed);
  bool item(std::uint32_t index);
  bool list(std::uint32_t item_node, std::uint64_t count);
  bool scalar(Kind kind, const std::byte* at);
  bool keyed(Kind kind);
  bool copy_key(std::string_view key, std::size_t number);
  bool charge_look_up(std::string_view key);
  bool keyed_object();
  /// `packed` is the kind of every item, or null if each has a tag.
  bool keyed_list(Kind packed, std::uint64_t count);
  std::uint64_t shape_number();
  /// Passes over the hint before it, if there is one.
  Kind value_tag();
  bool hint();

  const Schema& schema_;
  ValueReader& in_;
  ValueWriter* out_ = nullptr;
  bool finds_references_ = false;
  std::uint64_t frames_ = 0;
  std::vector<Reference> references_;
};

/// Fails unless `count` values of this layout can be in what is left of `in`.
bool check_count(ValueReader& in, std::uint64_t count, const Layout& layout);

}  // namespace ecsnap::detail
