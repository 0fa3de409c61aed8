// Before compression, a page is the number of its items and then each node in the order of the text: its type, how many
// lines it is below the node before, and its text or the number of its parts. A member has its key before it.
#include "folded_list.hpp"

#include <zstd.h>

#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {
namespace {

using InnerLists = std::vector<std::shared_ptr<FoldedList>>;

// In the place of a type.
constexpr std::uint8_t folded_mark = 0xFF;

struct PageWriter {
  void parts(std::span<const Json> all, bool with_keys) {
    put_varint(bytes, all.size());
    for (const Json& one : all) {
      if (with_keys) put_text(bytes, one.key);
      node(one);
    }
  }

  void node(const Json& value) {
    put(bytes, value.folded ? folded_mark : static_cast<std::uint8_t>(value.type));
    put_varint(bytes, value.line - std::exchange(line, value.line));
    if (value.folded) {
      inner.push_back(value.folded);
    } else if (value.type < Json::Type::array) {
      put_text(bytes, value.text);
    } else {
      parts(value.items, value.type == Json::Type::object);
    }
  }

  Bytes bytes;
  InnerLists inner;
  std::uint64_t line = 0;
};

struct PageReader {
  void parts(std::vector<Json>& all, bool with_keys) {
    all.resize(in.count());
    for (Json& one : all) {
      if (with_keys) one.key = in.text();
      node(one);
    }
  }

  void node(Json& value) {
    const auto type = in.get<std::uint8_t>();
    value.type = type == folded_mark ? Json::Type::array : static_cast<Json::Type>(type);
    line += in.varint();
    value.line = line;
    if (type == folded_mark) {
      value.folded = *next_inner++;
    } else if (value.type < Json::Type::array) {
      value.text = in.text();
    } else {
      parts(value.items, value.type == Json::Type::object);
    }
  }

  Cursor in;
  InnerLists::const_iterator next_inner;
  std::uint64_t line = 0;
};

// With buffers of the right size and bytes of its own making, zstd fails only for want of memory.
std::size_t checked_size(std::size_t outcome) {
  if (ZSTD_isError(outcome) != 0) fail_allocation();
  return outcome;
}

}  // namespace

std::size_t FoldedList::add_page(std::span<const Json> items) {
  constexpr int quickest_level = 1;
  PageWriter plain;
  plain.parts(items, false);
  Bytes packed;
  packed.resize(ZSTD_compressBound(plain.bytes.size()));
  packed.resize(checked_size(
      ZSTD_compress(packed.data(), packed.size(), plain.bytes.data(), plain.bytes.size(), quickest_level)));
  pages_.push_back({{packed.begin(), packed.end()}, plain.bytes.size(), std::move(plain.inner)});
  size_ += items.size();
  return packed.size() + 2 * sizeof(Page);
}

void FoldedList::unfold(std::size_t page, std::vector<Json>& items) const {
  const Page& stored = pages_[page];
  Bytes plain;
  plain.resize(stored.plain_size);
  checked_size(ZSTD_decompress(plain.data(), plain.size(), stored.compressed.data(), stored.compressed.size()));
  items.clear();
  PageReader{Cursor(plain), stored.inner.begin()}.parts(items, false);
  if (!prepare) return;
  for (Json& item : items) prepare(item);
}

}  // namespace ecsnap::detail
