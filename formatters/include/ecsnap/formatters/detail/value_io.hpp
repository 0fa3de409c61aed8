// The lanes of a block as formatters see them. A function that can fail gives false, and leaves the error here.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/key_table.hpp"
#include "ecsnap/core/detail/type_ops.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap {
class EntityTable;
}

namespace ecsnap::detail {

class ComponentTable;
class ISharedReader;
class ISharedWriter;
class IWaitingValues;
class OrderTrial;

/// What every value of one save or load shares.
struct CodecContext {
  Budget& budget;
  const ComponentTable* components = nullptr;
  Context context = {};
  ISharedWriter* shared_out = nullptr;
  ISharedReader* shared_in = nullptr;
  ModulePins* pins = nullptr;             ///< Those of the world that is being built.
  const EntityTable* entities = nullptr;  ///< Likewise.
  bool skips_unknown_classes = false;     ///< A pointer to a class that is not registered loads as null.
  /// Where this is set, an item whose key is there already is left out and counted, since references became null.
  std::uint64_t* items_dropped = nullptr;
};

class ValueStream {
 public:
  explicit ValueStream(const CodecContext& around) noexcept : around_(around) {}

  [[nodiscard]] const CodecContext& around() const noexcept { return around_; }
  [[nodiscard]] bool ok() const noexcept { return !error_; }
  /// Only after a failure.
  [[nodiscard]] ErrorCode error_code() const noexcept { return error_->code; }
  /// The first error stands.
  bool fail(Error error);
  bool fail(ErrorCode code, std::string message) { return fail(Error(code, std::move(message))); }
  /// On the way out of a failure, names the field or the item that it was in.
  bool within(std::string_view field);
  bool within(std::size_t item);
  /// Gives the error with its path, and forgets it.
  [[nodiscard]] Error take_error();

  bool charge(Cost cost, std::uint64_t amount) { return around_.budget.take(cost, amount) || refuse(cost, amount); }
  bool charge_items(std::uint64_t count, std::uint64_t memory_each) {
    return charge(Cost::elements, count) && charge(Cost::memory_bytes, saturating_product(count, memory_each));
  }
  /// For items that get an allocation of their own.
  bool charge_list(std::uint64_t count, std::uint64_t memory_each) {
    return count == 0 || (charge_items(count, memory_each) && charge(Cost::memory_bytes, memory_cost::allocation));
  }
  /// For a key of a block, which may go into a table. The first few are as cheap as the block itself.
  bool charge_key(std::size_t number, std::size_t size) {
    return number < 32 ||
           (charge(Cost::work, work_cost::key + size) && charge(Cost::memory_bytes, memory_cost::key + size));
  }
  bool check_string(std::uint64_t size) { return size <= around_.budget.limits().string_bytes || refuse_string(size); }
  /// A short string lives inside its object; a longer one also pays for an allocation.
  static std::uint64_t string_cost(std::uint64_t size) noexcept {
    return size + memory_cost::allocation * static_cast<std::uint64_t>(size > 15);
  }
  bool charge_string(std::uint64_t size) { return check_string(size) && charge(Cost::memory_bytes, string_cost(size)); }

  /// Runs `body` one container deeper.
  template <class Body>
  bool nested(Body body) {
    if (!descend()) return false;
    const bool done = body();
    ascend();
    return done;
  }
  bool descend() { return ++depth_ <= around_.budget.limits().depth || refuse_depth(); }
  void ascend() noexcept { --depth_; }
  [[nodiscard]] std::uint64_t depth() const noexcept { return depth_; }
  /// For a stream that goes on where another was.
  void set_depth(std::uint64_t depth) noexcept { depth_ = depth; }
  /// Makes the error of `other`, with its path so far, this stream's.
  bool take_error_of(ValueStream& other);

  /// The version of the pool.
  std::uint32_t version = 0;
  /// Which of the rows that a codec was given it is at, so that a failure or a throw can name the entity.
  std::size_t row = 0;

 private:
  // Out of line, so that the checks are small enough to be inlined.
  bool refuse(Cost cost, std::uint64_t amount);
  bool refuse_string(std::uint64_t size);
  bool refuse_depth();

  CodecContext around_;
  std::uint64_t depth_ = 0;
  std::optional<Error> error_;
  std::string path_;
};

/// `path` and then `name`, with a dot between them unless `name` is an index. A very long path is shortened.
[[nodiscard]] std::string join_path(std::string path, std::string_view name);

class ValueWriter : public ValueStream {
 public:
  using ValueStream::ValueStream;
  ValueWriter(const ValueWriter&) = delete;
  ValueWriter& operator=(const ValueWriter&) = delete;

  /// What a writer leaves to the next one, which then need not allocate.
  struct Memory {
    decltype(Block::lanes) lanes;
    Buffer<std::uint64_t> references;
  };
  void swap_memory(Memory& other) noexcept {
    block.lanes.swap(other.lanes);
    std::swap(references, other.references);
  }

  /// Empties the block.
  void begin(const BlockPlace& place) noexcept;
  /// Stores the keys, and gives the block.
  Block& end();
  /// The fixed lane does not count: the caller bounds it by the number of rows.
  [[nodiscard]] bool full() const noexcept { return shape.size() - hint_bytes + side.size() >= block_bytes; }

  ECSNAP_DETAIL_ALWAYS_INLINE bool put_string(std::string_view text) {
    if (!charge_string(text.size())) return false;
    put_varint(shape, text.size());
    side.append(bytes_of(text));
    return true;
  }

  Block block;
  Bytes& shape = block.shape().own();
  Bytes& side = block.side().own();
  bool hints = true;           ///< False leaves them out of keyed values.
  std::size_t hint_bytes = 0;  ///< Of `shape`. They do not count, so that blocks end in the same places in any format.
  bool scratch = false;        ///< The bytes are for no file. `shared_out` is set.
  Facts facts = 0;             ///< Those of the types that only values can tell: pointees, and members of keyed values.
  KeyTable own_keys;
  KeyTable* keys = &own_keys;
  Buffer<std::uint64_t> references;  ///< Room for those of one hand-written record.
};

class ValueReader : public ValueStream {
 public:
  using ValueStream::ValueStream;

  /// Borrows the block. Fails unless its keys are whole and its fixed lane has `fixed_size` bytes for each row.
  bool begin(const Block& block, std::size_t fixed_size);
  /// Borrows what has been written to `tokens`.
  void begin(const ValueWriter& tokens) noexcept;
  /// For a reader of a part that lies elsewhere: takes the depth, the trail and the manner of `outer`.
  void go_on_from(const ValueReader& outer);
  /// Starts where `outer` is, and leaves that where it is.
  void look_ahead_of(const ValueReader& outer) noexcept;
  /// Takes the notes of a reader that worked for this one, and its error unless it is `done`.
  bool take_over(ValueReader& helper, bool done);
  /// Fails unless every lane was read to its end.
  bool end();

  /// Fails if a read went past the end of a lane.
  bool intact() { return (shape.ok() && side.ok()) || malformed(); }
  bool malformed();

  /// Fails unless the byte, which lies in a lane of the block, is 0 or 1.
  bool check_bool(const std::byte& stored);
  /// Where this is set, `check_bool` makes any other byte 1 and counts it here. The block must own its lanes.
  std::uint64_t* bools_mended = nullptr;

  /// Runs `body` with `key` on the trail, and names it if that fails.
  template <class Body>
  bool inside(std::string_view key, Body body) {
    trail.push_back(key);
    const bool done = body();
    trail.pop_back();
    return done || within(key);
  }
  using Notes = std::set<std::string, std::less<>>;
  /// Adds the path of the trail and `key`.
  [[nodiscard]] bool note(Notes& notes, std::string_view key);

  bool take_string(std::string_view& text) {
    const std::uint64_t size = shape.varint();
    if (!check_string(size)) return false;
    text = text_of(side.take(size));
    return intact();
  }

  Cursor shape;
  Cursor fixed;
  Cursor side;
  std::span<const std::string_view> keys;
  std::string_view hint;                ///< That of the tag that was taken last.
  std::vector<std::string_view> trail;  ///< The way to the value that is being read, for notes.
  Notes skipped;                        ///< Stored fields that today's type does not have.
  Notes rounded;                        ///< Fields that lost precision.
  Notes unknown_classes;                ///< The ids of the classes that were met and are not registered.
  std::uint64_t pointers_nulled = 0;    ///< For want of those classes.
  IWaitingValues* waiting = nullptr;    ///< Set within a shared object that may point to unfinished ones.
  OrderTrial* trial = nullptr;          ///< Set while a save tries whether its comparators come back.
  /// Only the pointers are wanted: items are not put in their containers, and no user function runs.
  bool pointers_only = false;
  bool reads_keys = false;  ///< It is within an item of a container that places its items by their pointers.
  /// Where this is set, an item whose key is there already sets it, and is left out, in place of failing.
  bool* repeated_key = nullptr;

 private:
  std::vector<std::string_view> own_keys_;
};

}  // namespace ecsnap::detail
