// The columns that have no parts of their own to add.
#include <bit>
#include <unordered_map>

#include "columns.hpp"

namespace ecsnap::c {
namespace {

template <class T>
T load_little(const std::byte* stored) noexcept {
  std::array<std::byte, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), stored, sizeof(T));
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class T>
class NumberColumn final : public Column {
 public:
  NumberColumn(ColumnRoom& room, Kind kind, std::string_view format)
      : Column(room, std::string(format), 1), kind_(kind) {}

  bool gathers() const noexcept override { return !in_optional && !converts; }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    auto* const to = reinterpret_cast<T*>(extend(0, count * sizeof(T)));
    for (std::size_t i = 0; to != nullptr && i < count; ++i) to[i] = load_little<T>(first + i * stride);
    count_valid(count);
  }

 private:
  // The bytes keep a NaN as it is.
  bool add_present(ValueCursor& at) override {
    const ValueView& value = at.value();
    put(0, value.scalar_kind() == kind_ ? load_little<T>(value.bytes().data()) : value.as<T>().value_or(T()));
    return true;
  }
  void add_blank() override { put(0, T()); }

  Kind kind_;
};

class BoolColumn final : public Column {
 public:
  BoolColumn(ColumnRoom& room, bool shows_presence) : Column(room, "b", 1), shows_presence_(shows_presence) {}

  bool gathers() const noexcept override { return !in_optional && !shows_presence_; }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) {
      put_bit(buffers_[0], first[i * stride] != std::byte{0});
      count_valid(1);
    }
  }

 private:
  bool add_present(ValueCursor& at) override {
    put_bit(buffers_[0], shows_presence_ || at.value().as<bool>() == true);
    return true;
  }
  void add_blank() override { put_bit(buffers_[0], false); }

  bool shows_presence_;
};

/// Its numbers come from its parent, or from `count_of`.
class CountColumn final : public Column {
 public:
  using CountOf = std::optional<std::uint64_t> (*)(const ValueView&);
  CountColumn(ColumnRoom& room, bool wide, CountOf count_of)
      : Column(room, wide ? "L" : "I", 1), wide_(wide), count_of_(count_of) {}

  void add_number(std::uint64_t number) {
    put_number(number);
    count_valid(1);
  }

 private:
  void put_number(std::uint64_t number) {
    if (wide_) return put(0, number);
    put(0, static_cast<std::uint32_t>(number));
  }
  bool add_present(ValueCursor& at) override {
    const std::optional<std::uint64_t> number = count_of_(at.value());
    if (number) put_number(*number);
    return number.has_value();
  }
  void add_blank() override { put_number(0); }

  bool wide_;
  CountOf count_of_;
};

class EntityColumn final : public Column {
 public:
  explicit EntityColumn(ColumnRoom& room) : Column(room, "+s", 0) {
    has_own_null = true;
    for (const char* half : {"slot", "generation"})
      children_.emplace_back(std::make_unique<CountColumn>(room, false, nullptr))->name = half;
  }

  bool gathers() const noexcept override { return !in_optional; }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    for (const std::byte* at = first; count != 0; --count, at += stride) {
      if (take({load_little<std::uint32_t>(at), load_little<std::uint32_t>(at + 4)})) {
        count_valid(1);
      } else {
        add_null();
      }
    }
  }

 private:
  bool take(Entity entity) {
    if (!entity) return false;
    static_cast<CountColumn&>(*children_[0]).add_number(entity.index);
    static_cast<CountColumn&>(*children_[1]).add_number(entity.generation);
    return true;
  }
  bool add_present(ValueCursor& at) override { return take(at.value().as<Entity>().value_or(Entity())); }
  void add_blank() override {
    for (const auto& half : children_) half->add_null();
  }
};

class TextColumn : public Column {
 public:
  TextColumn(ColumnRoom& room, bool as_bytes) : Column(room, as_bytes ? "Z" : "U", 2), as_bytes_(as_bytes) {}

  void add_text(std::string_view text) {
    put_text(text);
    count_valid(1);
  }

 protected:
  void put_text(std::string_view text) {
    if (std::byte* to = extend(1, text.size())) std::memcpy(to, text.data(), text.size());
    put_end(buffers_[1].size());
  }

 private:
  bool add_present(ValueCursor& at) override {
    const ValueView& value = at.value();
    const std::string_view bytes(reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size());
    const bool is_wide = value.kind() != Kind::string && bytes.size() != value.size();
    if (as_bytes_ || (!is_wide && interchange::is_utf8(bytes))) {
      put_text(bytes);
      return true;
    }
    const Result<Value> converted = is_wide ? value.to_value(room_.limits) : Value();
    if (const auto* text = converted ? std::get_if<std::string>(&converted->data()) : nullptr) {
      put_text(*text);
    } else if (!room_.error) {
      room_.error =
          converted ? Error(ErrorCode::incompatible,
                            concat(quote(bytes.substr(0, 80)), " is not valid text; read the pool's strings as bytes"))
                    : converted.error();
    }
    return true;
  }
  void add_blank() override { put_text({}); }

  bool as_bytes_;
};

class JsonColumn final : public TextColumn {
 public:
  explicit JsonColumn(ColumnRoom& room) : TextColumn(room, false) { has_own_null = is_json = true; }

 private:
  bool add_present(ValueCursor& at) override {
    if (room_.error) return true;
    text_.clear();
    const auto longest =
        static_cast<std::size_t>(std::min<std::uint64_t>(room_.limits.memory_bytes - room_.spent, SIZE_MAX));
    const auto alive = [&](Entity entity) { return room_.entities->alive(entity); };
    const Result<bool> whole = room_.printer.append(at.value(), text_, {interchange::JsonStyle::plain, longest, alive});
    if (!whole) room_.error = whole.error();
    put_text(text_);
    return true;
  }

  std::string text_;
};

/// Each batch has the same names first, and then the digits of its own unnamed values.
class NamesColumn final : public Column {
 public:
  NamesColumn(ColumnRoom& room, const Schema::Node& node) : Column(room, "i", 1), node_(node) {
    dictionary_ = std::make_unique<TextColumn>(room, false);
    for (const Schema::Enumerator& one : node.enumerators) {
      by_value_.try_emplace(one.value, static_cast<std::int32_t>(names_.size()));
      names_.push_back(as_text(one.name));
    }
    for (std::size_t i = 0; node.kind == Kind::variant && i < node.members.size(); ++i)
      names_.push_back(as_text(node.members[i].name));
  }

 private:
  static std::string as_text(const std::string& name) {
    return interchange::is_utf8(name) ? name : errors::printable(name);
  }

  bool add_present(ValueCursor& at) override {
    const ValueView& value = at.value();
    if (node_.kind == Kind::variant) {
      put(0, static_cast<std::int32_t>(value.alternative() - node_.members.data()));
      return true;
    }
    std::array<std::byte, 8> stored{};
    std::ranges::copy(value.bytes(), stored.begin());
    const auto bits = load_little<std::uint64_t>(stored.data());
    if (const auto named = by_value_.find(bits); named != by_value_.end()) {
      put(0, named->second);
      return true;
    }
    const auto number = value.as<std::int64_t>();
    const std::string digits = number ? concat(*number) : concat(bits);
    const auto same = std::ranges::find(names_, digits);
    const auto next = static_cast<std::int32_t>(names_.size() + digits_.size());
    const auto [known, added] =
        unnamed_.try_emplace(bits, same != names_.end() ? static_cast<std::int32_t>(same - names_.begin()) : next);
    if (added && same == names_.end() && room_.spend(128)) digits_.push_back(digits);
    put(0, known->second);
    return true;
  }
  void add_blank() override { put(0, std::int32_t{0}); }
  void end_batch() override {
    for (const auto* texts : {&names_, &digits_})
      for (const std::string& text : *texts) static_cast<TextColumn&>(*dictionary_).add_text(text);
    unnamed_.clear();
    digits_.clear();
  }

  const Schema::Node& node_;
  std::vector<std::string> names_;
  std::map<std::uint64_t, std::int32_t> by_value_;
  std::map<std::uint64_t, std::int32_t> unnamed_;
  std::vector<std::string> digits_;
};

template <class T>
std::unique_ptr<Column> numbers(ColumnRoom& room, Kind kind, std::string_view own_format, std::string_view format) {
  return std::make_unique<NumberColumn<T>>(room, kind, format.empty() ? own_format : format);
}

}  // namespace

std::unique_ptr<Column> number_column(ColumnRoom& room, Kind kind, std::string_view format) {
  switch (kind) {
    case Kind::i8: return numbers<std::int8_t>(room, kind, "c", format);
    case Kind::u8: return numbers<std::uint8_t>(room, kind, "C", format);
    case Kind::i16: return numbers<std::int16_t>(room, kind, "s", format);
    case Kind::u16: return numbers<std::uint16_t>(room, kind, "S", format);
    case Kind::i32: return numbers<std::int32_t>(room, kind, "i", format);
    case Kind::u32: return numbers<std::uint32_t>(room, kind, "I", format);
    case Kind::i64: return numbers<std::int64_t>(room, kind, "l", format);
    case Kind::u64: return numbers<std::uint64_t>(room, kind, "L", format);
    case Kind::f32: return numbers<float>(room, kind, "f", format);
    default: return numbers<double>(room, Kind::f64, "g", format);
  }
}

std::unique_ptr<Column> bool_column(ColumnRoom& room) { return std::make_unique<BoolColumn>(room, false); }
std::unique_ptr<Column> presence_column(ColumnRoom& room) { return std::make_unique<BoolColumn>(room, true); }
std::unique_ptr<Column> entity_column(ColumnRoom& room) { return std::make_unique<EntityColumn>(room); }
std::unique_ptr<Column> json_column(ColumnRoom& room) { return std::make_unique<JsonColumn>(room); }

std::unique_ptr<Column> pointer_column(ColumnRoom& room) {
  auto column = std::make_unique<CountColumn>(room, false, [](const ValueView& value) {
    const std::uint64_t number = value.as<Value::Shared>().value_or(Value::Shared()).number;
    return number == 0 ? std::nullopt : std::optional(number);
  });
  column->has_own_null = true;
  return column;
}

std::unique_ptr<Column> length_column(ColumnRoom& room) {
  return std::make_unique<CountColumn>(room, true,
                                       [](const ValueView& list) { return std::optional<std::uint64_t>(list.size()); });
}

std::unique_ptr<Column> text_column(ColumnRoom& room, bool is_record) {
  return std::make_unique<TextColumn>(room, is_record || room.strings_as_bytes);
}

std::unique_ptr<Column> names_column(ColumnRoom& room, const Schema::Node& node) {
  return std::make_unique<NamesColumn>(room, node);
}

}  // namespace ecsnap::c
