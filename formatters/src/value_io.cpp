#include "ecsnap/formatters/detail/value_io.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

namespace {

// A file can have any number of keys.
constexpr std::size_t most_notes = 1000;

}  // namespace

std::string join_path(std::string path, std::string_view name) {
  path.append(path.empty() || name.empty() || name[0] == '[' ? "" : ".").append(name);
  return path.size() < 256 ? std::move(path) : shortened(path);
}

bool ValueStream::take_error_of(ValueStream& other) {
  std::string path = std::exchange(other.path_, {});
  if (ok()) path_ = std::move(path);
  return fail(other.take_error());
}

bool ValueStream::fail(Error error) {
  if (!error_) error_ = std::move(error);
  return false;
}

[[gnu::noinline]] bool ValueStream::refuse(Cost cost, std::uint64_t amount) {
  return fail(around_.budget.refusal(cost, amount));
}

[[gnu::noinline]] bool ValueStream::refuse_string(std::uint64_t size) {
  return fail(around_.budget.string_refusal(size));
}

[[gnu::noinline]] bool ValueStream::refuse_depth() {
  --depth_;
  return fail(around_.budget.depth_refusal());
}

bool ValueStream::within(std::string_view field) {
  path_ = join_path(std::string(field), path_);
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
  hint_bytes = 0;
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
    const std::string_view key = text_of(in.take(in.varint(longest_key)));
    if (!charge_key(own_keys_.size(), key.size())) return false;
    own_keys_.push_back(key);
  }
  keys = own_keys_;
  return (in.ok() && fixed.left() == std::uint64_t{block.place.rows} * fixed_size) || malformed();
}

void ValueReader::begin(const ValueWriter& tokens) noexcept {
  shape = Cursor(tokens.shape);
  fixed = Cursor();
  side = Cursor(tokens.side);
  keys = tokens.keys->keys();
}

void ValueReader::go_on_from(const ValueReader& outer) {
  set_depth(outer.depth());
  trail = outer.trail;
  waiting = outer.waiting;
  trial = outer.trial;
  pointers_only = outer.pointers_only;
  repeated_key = outer.repeated_key;
}

void ValueReader::look_ahead_of(const ValueReader& outer) noexcept {
  shape = outer.shape;
  side = outer.side;
  keys = outer.keys;
  hint = outer.hint;
  set_depth(outer.depth());
}

bool ValueReader::take_over(ValueReader& helper, bool done) {
  if (skipped.size() < most_notes) skipped.merge(helper.skipped);
  if (rounded.size() < most_notes) rounded.merge(helper.rounded);
  if (unknown_classes.size() < most_notes) unknown_classes.merge(helper.unknown_classes);
  helper.unknown_classes.clear();
  pointers_nulled += std::exchange(helper.pointers_nulled, 0);
  helper.skipped.clear();
  helper.rounded.clear();
  return done || take_error_of(helper);
}

bool ValueReader::check_bool(const std::byte& stored) {
  if (stored <= std::byte{1}) return true;
  if (bools_mended != nullptr) {
    const_cast<std::byte&>(stored) = std::byte{1};
    ++*bools_mended;
    return true;
  }
  return fail(ErrorCode::corrupt,
              concat("a bool holds ", static_cast<int>(stored), "; salvage makes it true, and keeps the rest"));
}

bool ValueReader::note(Notes& notes, std::string_view key) {
  if (notes.size() >= most_notes) return true;
  std::string path;
  for (const std::string_view step : trail) path = join_path(std::move(path), step);
  path = join_path(std::move(path), key);
  if (!charge(Cost::work, work_cost::note + 8 * trail.size() + path.size() / 4)) return false;
  notes.insert(std::move(path));
  return true;
}

bool ValueReader::end() { return (shape.finished() && fixed.finished() && side.finished()) || malformed(); }

bool ValueReader::malformed() { return fail(ErrorCode::corrupt, "the data does not match its schema"); }

}  // namespace ecsnap::detail
