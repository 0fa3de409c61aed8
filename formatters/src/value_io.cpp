#include "ecsnap/formatters/detail/value_io.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

bool ValueStream::fail(Error error) {
  if (!error_) error_ = std::move(error);
  return false;
}

bool ValueStream::within(std::string_view field) {
  if (!field.empty()) path_ = concat(field, path_.empty() || path_[0] == '[' ? "" : ".", path_);
  return false;
}

bool ValueStream::within(std::size_t item) { return within(concat("[", item, "]")); }

Error ValueStream::take_error() {
  const Error error = std::exchange(error_, std::nullopt).value_or(Error(ErrorCode::corrupt, "a value is malformed"));
  const std::string path = std::exchange(path_, {});
  depth_ = 0;
  return path.empty() ? error : error.within("field " + quote(path));
}

void ValueWriter::begin(const BlockPlace& place) noexcept {
  block.reset(place);
  own_keys.clear();
}

Block& ValueWriter::end() {
  for (const std::string_view key : own_keys.keys()) put_text(block.keys().own(), key);
  return block;
}

bool ValueReader::begin(const Block& block, std::size_t fixed_size) {
  const auto& [owner_lane, key_lane, shape_lane, fixed_lane, side_lane] = block.lanes;
  shape = Cursor(shape_lane.view());
  fixed = Cursor(fixed_lane.view());
  side = Cursor(side_lane.view());
  row = 0;
  own_keys_.clear();
  Cursor in(key_lane.view());
  while (in.left() != 0) {
    // Each key is used at least once, which bounds this table by the data.
    if (own_keys_.size() >= shape.left() / 2) return malformed();
    own_keys_.push_back(text_of(in.take(in.varint(longest_key))));
  }
  keys = own_keys_;
  return (in.ok() && fixed.left() == std::uint64_t{block.place.rows} * fixed_size) || malformed();
}

bool ValueReader::end() { return (shape.finished() && fixed.finished() && side.finished()) || malformed(); }

bool ValueReader::malformed() { return fail(ErrorCode::corrupt, "the data does not match its schema"); }

}  // namespace ecsnap::detail
