// The two directions of a `serialize` function.
#include "ecsnap/formatters/serializer.hpp"

#include <algorithm>
#include <set>

#include "facts.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

const TypeInfo& scalar_info(Kind kind) {
  static constexpr std::array in_order_of_kinds{
      &type_info<bool>,          &type_info<std::int8_t>,  &type_info<std::uint8_t>,  &type_info<std::int16_t>,
      &type_info<std::uint16_t>, &type_info<std::int32_t>, &type_info<std::uint32_t>, &type_info<std::int64_t>,
      &type_info<std::uint64_t>, &type_info<float>,        &type_info<double>,        &type_info<Entity>};
  return in_order_of_kinds[static_cast<std::size_t>(kind) - 1]();
}

/// The objects and arrays that one call has open. The first is the value's own object, and needs no allocation.
template <class Frame, class Stream>
class FramedSerializer : public Serializer {
 public:
  void fail(std::string message) final { refuse(ErrorCode::formatter, std::move(message)); }
  bool ok() const noexcept final { return stream_.ok(); }
  bool charge(std::uint64_t count, std::uint64_t bytes_each) final {
    return attempt(nullptr, [&] { return stream_.charge(Cost::memory_bytes, saturating_product(count, bytes_each)); });
  }

  bool run(const TypeInfo& type, void* value) {
    type.data().serialize(value, *this);
    if (!pushed_.empty())
      refuse(ErrorCode::formatter, top_->array ? "push_array has no pop_array" : "push_object has no pop_object");
    return ok();
  }

 protected:
  FramedSerializer(bool writing, Stream& stream) noexcept
      : Serializer(writing, stream.around().context), stream_(stream) {}
  ~FramedSerializer() = default;

  /// Runs a step unless there was an error, and gives a new error its path. The step says whether it found its key.
  template <class Step>
  bool attempt(const Key* key, Step step) {
    if (!ok()) return false;
    const bool found = latching(stream_, step);
    if (ok()) return found;
    return latching(stream_, [&] {
      if (key != nullptr) stream_.within(text_of_key(*key));
      for (auto frame = pushed_.rbegin(); frame != pushed_.rend(); ++frame) stream_.within(frame->first);
      return false;
    });
  }
  void refuse(ErrorCode code, std::string message) {
    attempt(nullptr, [&] { return stream_.fail(code, std::move(message)); });
  }
  /// What a member allocates even when it is empty. Nothing else knows the members of a keyed type.
  bool charge_member(const TypeInfo& type) {
    const TypeData& data = type.data();
    if (data.trivial || (data.heap_size == 0 && (data.kind == Kind::string || data.kind == Kind::list))) return true;
    return stream_.charge(Cost::memory_bytes, cost_of(type) - type.size());
  }
  bool check_key(const Key& key) {
    return key.indexed == top_->array ||
           stream_.fail(ErrorCode::formatter,
                        key.indexed ? "an object takes names, not indices" : "an array takes indices, not names");
  }
  bool enter(const Key& key, Frame frame) {
    top_ = &pushed_.emplace_back(text_of_key(key), std::move(frame)).second;
    return true;
  }
  /// Has `close` end the top frame, if that is of this kind.
  template <class Close>
  void leave(bool array, Close close) {
    attempt(nullptr, [&] {
      if (pushed_.empty() || top_->array != array) {
        return stream_.fail(ErrorCode::formatter,
                            array ? "pop_array has no push_array" : "pop_object has no push_object");
      }
      if (!close()) return false;
      pushed_.pop_back();
      top_ = pushed_.empty() ? &root_ : &pushed_.back().second;
      return true;
    });
  }
  static std::string text_of_key(const Key& key) {
    return key.indexed ? concat("[", key.index, "]") : std::string(key.name);
  }

  Stream& stream_;
  Frame root_;
  Frame* top_ = &root_;
  std::vector<std::pair<std::string, Frame>> pushed_;
};

struct WriteFrame {
  bool array = false;
  std::size_t size = 0;
  std::size_t written = 0;
  std::uint64_t low_keys = 0;  // One bit for each of the first key numbers.
  std::set<std::uint32_t> high_keys = {};
};

class WritingSerializer final : public FramedSerializer<WriteFrame, ValueWriter> {
 public:
  explicit WritingSerializer(ValueWriter& out) noexcept : FramedSerializer(true, out) {}

 private:
  bool place(const Key& key) {
    if (!check_key(key)) return false;
    WriteFrame& frame = *top_;
    if (key.indexed) {
      return (key.index == frame.written++ && key.index < frame.size) ||
             stream_.fail(ErrorCode::formatter, concat("an array of ", frame.size, " takes each index once, in order"));
    }
    std::uint32_t number = 0;
    if (!put_key(stream_, key.name, &number)) return false;
    const bool fresh = number < 64 ? (std::exchange(frame.low_keys, frame.low_keys | 1ULL << number) >> number & 1) == 0
                                   : frame.high_keys.insert(number).second;
    return fresh || stream_.fail(ErrorCode::formatter, "the key is written twice");
  }

  // Nearly every call is a new, known name in an object, with room in both lanes, and cannot fail.
  [[gnu::flatten]] bool scalar(const Key& key, Kind kind, void* value) override {
    Bytes& shape = stream_.shape;
    Bytes& side = stream_.side;
    const std::uint32_t number = stream_.keys->guess(key.name);
    if (number >= 64 || key.indexed || top_->array || (top_->low_keys >> number & 1) != 0 || !stream_.ok() ||
        shape.capacity() - shape.size() < 2 || side.capacity() - side.size() < 8) {
      return any_scalar(key, kind, value);
    }
    top_->low_keys |= std::uint64_t{1} << number;
    std::byte* const token = shape.extend(2);
    std::byte* const bytes = side.extend(scalar_size(kind));
    token[0] = static_cast<std::byte>(number + 1);
    token[1] = static_cast<std::byte>(kind);
    copy_scalar(bytes, value, kind);
    if (kind == Kind::boolean) *bytes = stored_bool(*bytes);
    return true;
  }

  [[gnu::noinline]] bool any_scalar(const Key& key, Kind kind, void* value) {
    return attempt(&key, [&] {
      if (!place(key)) return false;
      put_scalar(stream_, kind, value);
      return true;
    });
  }

  bool described(const Key& key, const TypeInfo& type, void* value) override {
    return attempt(&key, [&] {
      stream_.facts |= facts_of(type);
      return charge_member(type) && place(key) && write_keyed(type, value, stream_);
    });
  }

  bool push(const Key& key, std::size_t* size) override {
    return attempt(&key, [&] {
      if (!place(key) || !stream_.descend()) return false;
      put_tag(stream_, size != nullptr ? tag::list : tag::object);
      if (size == nullptr) return enter(key, {});
      put_varint(stream_.shape, *size);
      return stream_.charge_items(*size, memory_cost::manual_item) && enter(key, {.array = true, .size = *size});
    });
  }

  void pop(bool array) override {
    leave(array, [&] {
      stream_.ascend();
      if (!array) put_varint(stream_.shape, 0);
      return top_->written == top_->size ||
             stream_.fail(ErrorCode::formatter,
                          concat("the array has ", top_->written, " of its ", top_->size, " items"));
    });
  }
};

/// Members are read where they come, as long as they are asked for in that order. The first that is not makes a table
/// of them all.
struct ReadFrame {
  struct Entry {
    std::string_view key;
    Kind stored;
    std::string_view hint;
    Cursor shape;
    Cursor side;
    bool used;
  };

  bool array = false;
  bool missing = false;
  bool tabled = false;
  ListHead head = {};
  std::size_t taken = 0;  // In order, before there was a table.
  Cursor shape = {};      // Where the members start; once there is a table, where they end.
  Cursor side = {};
  std::vector<Entry> table = {};
};

class ReadingSerializer final : public FramedSerializer<ReadFrame, ValueReader> {
 public:
  ReadingSerializer(const TypeInfo& type, void* whole, ValueReader& in) noexcept
      : FramedSerializer(false, in), type_(type), whole_(whole) {
    root_.shape = in.shape;
    root_.side = in.side;
  }

  /// Takes the end of the value's own object, if every member was read as it came.
  bool close_in_order() {
    if (root_.tabled || stream_.shape.left() == 0 || *stream_.shape.next() != std::byte{0} || !stream_.side.ok())
      return false;
    stream_.shape.take(1);
    return true;
  }

  bool close() {
    ReadFrame& frame = *top_;
    if (frame.missing) return true;
    if (!frame.tabled) {
      if (frame.array ? frame.taken == frame.head.count : !take_key(stream_)) return stream_.intact();
      if (!make_table(frame)) return false;
    }
    for (const ReadFrame::Entry& entry : frame.table)
      if (!entry.used && !stream_.note(stream_.skipped, frame.array ? "[]" : entry.key)) return false;
    stream_.shape = frame.shape;
    stream_.side = frame.side;
    return true;
  }

 private:
  bool make_table(ReadFrame& frame) {
    stream_.shape = frame.shape;
    stream_.side = frame.side;
    std::uint64_t work = work_cost::key_look_up_table;
    for (std::size_t i = 0;; ++i) {
      const auto key = frame.array ? std::nullopt : take_key(stream_);
      if (frame.array ? i == frame.head.count : !key) break;
      // A few bytes of data can ask for an entry, so a large table is paid for.
      if (i >= 4096 && !stream_.charge(Cost::memory_bytes, memory_cost::key_look_up_entry)) return false;
      const Kind stored = frame.head.item_tag(stream_);
      frame.table.push_back({key.value_or(""), stored, stream_.hint, stream_.shape, stream_.side, i < frame.taken});
      if (!skip_keyed(stream_, stored)) return false;
      work +=
          (i < 16 ? work_cost::early_look_up_entry : work_cost::late_look_up_entry) + frame.table.back().key.size() / 8;
    }
    // Each table within this one passes over its part again.
    if (!stream_.charge(Cost::work, work + 2 * (frame.shape.left() - stream_.shape.left()))) return false;
    if (!frame.array) std::ranges::stable_sort(frame.table, {}, &ReadFrame::Entry::key);
    frame.shape = stream_.shape;
    frame.side = stream_.side;
    frame.tabled = true;
    return stream_.intact();
  }

  // Moves to the value and gives its tag.
  bool find(const Key& key, Kind& stored) {
    ReadFrame& frame = *top_;
    if (!check_key(key) || frame.missing || (frame.array && key.index >= frame.head.count)) return false;
    if (!frame.tabled) {
      const auto next = frame.array ? std::nullopt : take_key(stream_);
      if (frame.array ? key.index == frame.taken : next && KeyTable::same(*next, key.name)) {
        ++frame.taken;
        stored = frame.head.item_tag(stream_);
        return true;
      }
      if (!make_table(frame)) return false;
    }
    const auto entry = frame.array ? frame.table.begin() + static_cast<std::ptrdiff_t>(key.index)
                                   : std::ranges::lower_bound(frame.table, key.name, {}, &ReadFrame::Entry::key);
    if (entry == frame.table.end() || entry->key != key.name) return false;
    entry->used = true;
    stream_.shape = entry->shape;
    stream_.side = entry->side;
    stream_.hint = entry->hint;
    stored = entry->stored;
    return true;
  }

  // Gives notes the path of the open frames.
  template <class Read>
  bool along(const Key* key, Read read) {
    const std::size_t before = stream_.trail.size();
    for (const auto& frame : pushed_)
      stream_.trail.emplace_back(frame.first[0] == '[' ? std::string_view("[]") : frame.first);
    if (key != nullptr) stream_.trail.push_back(key->indexed ? "[]" : key->name);
    const bool done = read();
    stream_.trail.resize(before);
    return done;
  }

  bool read_member(const Key& key, const TypeInfo& type, void* value, Kind stored) {
    return along(&key, [&] {
      if (stream_.waiting == nullptr) return read_keyed(type, value, stored, stream_);
      return stream_.waiting->read_member({type_, whole_, pushed_.empty() ? key.name : ""}, type, value, stored,
                                          stream_);
    });
  }

  // Nearly every call asks for the next member, a number of the stored kind.
  [[gnu::flatten]] bool scalar(const Key& key, Kind kind, void* value) override {
    ReadFrame& frame = *top_;
    Cursor& shape = stream_.shape;
    const std::size_t size = scalar_size(kind);
    if (key.indexed || frame.array || frame.tabled || frame.missing || !stream_.ok() || shape.left() < 2 ||
        stream_.side.left() < size || stream_.waiting != nullptr) {
      return any_scalar(key, kind, value);
    }
    const std::size_t number = static_cast<std::size_t>(shape.next()[0]) - 1;
    if (number >= std::min<std::size_t>(stream_.keys.size(), 127) || static_cast<Kind>(shape.next()[1]) != kind ||
        !KeyTable::same(stream_.keys[number], key.name) ||
        (kind == Kind::boolean && *stream_.side.next() > std::byte{1})) {
      return any_scalar(key, kind, value);
    }
    ++frame.taken;
    shape.take(2);
    copy_scalar(value, stream_.side.take(size).data(), kind);
    return true;
  }

  [[gnu::noinline]] bool any_scalar(const Key& key, Kind kind, void* value) {
    return attempt(&key, [&] {
      Kind stored{};
      if (!find(key, stored)) return false;
      if (stored == kind && stream_.waiting == nullptr) return read_keyed_scalar(kind, value, stored, stream_);
      return read_member(key, scalar_info(kind), value, stored);
    });
  }

  bool described(const Key& key, const TypeInfo& type, void* value) override {
    return attempt(&key, [&] {
      Kind stored{};
      return charge_member(type) && find(key, stored) && read_member(key, type, value, stored);
    });
  }

  bool push(const Key& key, std::size_t* size) override {
    return attempt(&key, [&] {
      ReadFrame frame{.array = size != nullptr};
      Kind stored{};
      frame.missing = !find(key, stored) || stored == tag::null;
      if (frame.missing) return ok() && !enter(key, std::move(frame));
      if (frame.array ? stored != tag::list && stored != tag::packed : stored != tag::object) {
        return wrong_kind(stream_, stored, frame.array ? "an array" : "an object");
      }
      if (frame.array) {
        if (!frame.head.take(stream_, stored) || !stream_.charge_items(frame.head.count, memory_cost::manual_item))
          return false;
        *size = frame.head.count;
      }
      frame.shape = stream_.shape;
      frame.side = stream_.side;
      return stream_.descend() && enter(key, std::move(frame));
    });
  }

  void pop(bool array) override {
    leave(array, [&] {
      if (!along(nullptr, [&] { return close(); })) return false;
      if (!top_->missing) stream_.ascend();
      return true;
    });
  }

  const TypeInfo& type_;
  void* whole_;
};

}  // namespace

bool write_members(const TypeInfo& type, const void* value, ValueWriter& out) {
  return WritingSerializer(out).run(type, const_cast<void*>(value));
}

bool read_members(const TypeInfo& type, void* value, ValueReader& in) {
  ReadingSerializer serializer(type, value, in);
  if (!serializer.run(type, value)) return false;
  return serializer.close_in_order() || serializer.close();
}

}  // namespace ecsnap::detail
