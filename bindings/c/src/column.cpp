// What every column does: nulls, buffers, and handing them over.
#include <set>

#include "arrow_export.hpp"
#include "columns.hpp"

namespace ecsnap::c {
namespace {

std::string metadata_of(std::string_view key, std::string_view value) {
  std::string all;
  const auto put_size = [&](std::size_t size) {
    const auto number = static_cast<std::int32_t>(size);
    all.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  put_size(1);
  for (const std::string_view text : {key, value}) {
    put_size(text.size());
    all += text;
  }
  return all;
}

// Some consumers ignore case, and none takes a name that is not text.
void make_names_distinct(const std::vector<ArrowSchema*>& fields) {
  std::set<std::string> taken;
  const auto folded = [](std::string name) {
    for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return name;
  };
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::string& name = static_cast<ExportedSchema*>(fields[i]->private_data)->name;
    if (!interchange::is_utf8(name) || name.find('\0') != std::string::npos) name = errors::printable(name);
    while (name.empty() || !taken.insert(folded(name)).second) name += concat("_", i);
    fields[i]->name = name.c_str();
  }
}

template <class Owner, class Struct>
void adopt_children(Struct& from, Owner& to) {
  for (std::int64_t i = 0; i < from.n_children; ++i) {
    Struct& place = to.add_child();
    place = std::exchange(*from.children[i], {});
  }
}

}  // namespace

bool ColumnRoom::spend(std::uint64_t bytes) {
  if (!error && bytes > limits.memory_bytes - spent)
    error.emplace(ErrorCode::limit, "its table takes more than Limits::memory_bytes");
  if (!error) spent += bytes;
  return !error;
}

void Column::add(ValueCursor& at) {
  if (at.value().is_null()) return add_null();
  const auto take = [&](ValueCursor& value) {
    if (!add_present(value)) return add_null();
    count_valid(1);
  };
  if (!in_optional) return take(at);
  for (ValueCursor held = at.parts(); held.next();) take(held);
}

void Column::add_null() {
  add_blank();
  if (nulls_++ == 0 && room_.spend(size_ / 8))
    std::fill_n(validity_.extend((size_ + 7) / 8), (size_ + 7) / 8, std::byte{0xFF});
  put_bit(validity_, false);
  ++size_;
}

void Column::count_valid(std::size_t count) {
  if (nulls_ == 0) size_ += std::exchange(count, 0);
  for (; count != 0; --count, ++size_) put_bit(validity_, true);
}

void Column::put_bit(Buffer& bits, bool set) {
  if (!room_.spend(size_ % 8 == 0 ? 1 : 0)) return;
  if (size_ / 8 == bits.size()) bits.push_back({});
  const auto bit = static_cast<std::byte>(1U << size_ % 8);
  bits[size_ / 8] = set ? bits[size_ / 8] | bit : bits[size_ / 8] & ~bit;
}

std::byte* Column::extend(std::size_t buffer, std::size_t size) {
  return room_.spend(size) && size != 0 ? buffers_[buffer].extend(size) : nullptr;
}

void Column::put_end(std::size_t end) {
  if (buffers_[0].empty()) put(0, std::int64_t{0});
  put(0, static_cast<std::int64_t>(end));
}

void Column::describe(ArrowSchema& out) const {
  auto schema = std::make_unique<ExportedSchema>();
  schema->format = format_;
  schema->name = name;
  if (!unit.empty()) schema->metadata = metadata_of("unit", errors::printable(unit));
  if (is_json) schema->metadata = metadata_of("text", "json");
  for (const auto& child : children_) child->describe(schema->add_child());
  make_names_distinct(schema->pointers);
  if (dictionary_) dictionary_->describe(schema->dictionary);
  export_schema(std::move(schema), out);
}

void Column::give(ArrowArray& out) {
  end_batch();
  auto array = std::make_unique<ExportedArray>();
  array->buffers.push_back(std::move(validity_));
  for (Buffer& buffer : buffers_) array->buffers.push_back(std::move(buffer));
  for (const auto& child : children_) child->give(array->add_child());
  if (dictionary_) dictionary_->give(array->dictionary);
  export_array(std::move(array), std::exchange(size_, 0), std::exchange(nulls_, 0), out);
}

Batches::Batches(ColumnRoom& room, const std::vector<std::string>& leading, std::unique_ptr<Column> values)
    : values_(std::move(values)) {
  for (const std::string& name : leading) leading_.emplace_back(number_column(room, Kind::u32))->name = name;
}

void Batches::describe(ArrowSchema& out) const {
  auto schema = std::make_unique<ExportedSchema>();
  schema->format = "+s";
  for (const auto& column : leading_) column->describe(schema->add_child());
  if (values_) {
    ExportedSchema whole;
    values_->describe(whole.add_child());
    adopt_children(*whole.pointers[0], *schema);
  }
  make_names_distinct(schema->pointers);
  export_schema(std::move(schema), out);
}

void Batches::give(std::size_t rows, std::span<const std::span<const std::uint32_t>> leading, ArrowArray& out) {
  auto array = std::make_unique<ExportedArray>();
  array->buffers.resize(1);
  for (std::size_t i = 0; i < leading_.size(); ++i) {
    auto numbers = std::make_unique<ExportedArray>();
    numbers->buffers.resize(2);
    numbers->buffers[1].append(std::as_bytes(leading[i]));
    export_array(std::move(numbers), rows, 0, array->add_child());
  }
  if (values_) {
    ExportedArray whole;
    values_->give(whole.add_child());
    adopt_children(*whole.pointers[0], *array);
  }
  export_array(std::move(array), rows, 0, out);
}

}  // namespace ecsnap::c
