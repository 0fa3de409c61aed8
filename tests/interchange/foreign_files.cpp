#include "foreign_files.hpp"

#include <zlib.h>

#include "support/test.hpp"

namespace ecsnap::test {

std::string ZenFile::bytes() const {
  std::string out = "ZENSNAP1" + int32s({next_id});
  const auto count = [&](const auto& items) { out += int32s({static_cast<std::int32_t>(items.size())}); };
  const auto text = [&](const std::string& one) {
    std::size_t size = one.size();
    for (; size >= 0x80; size >>= 7) out += static_cast<char>(size | 0x80);
    out += static_cast<char>(size) + one;
  };
  for (const auto* numbers : {&generations, &free}) {
    count(*numbers);
    for (const std::int32_t number : *numbers) out += int32s({number});
  }
  count(alive);
  out += alive;
  count(pools);
  for (const Pool& pool : pools) {
    text(pool.id);
    text(pool.type);
    count(pool.rows);
    for (const Row& row : pool.rows) {
      out += int32s({row.index});
      count(row.payload);
      out += row.payload;
    }
  }
  return out;
}

std::string int32s(std::initializer_list<std::int32_t> numbers) {
  MemoryBackend out;
  for (const std::int32_t number : numbers) out.write_i32(number);
  return as_string(out.bytes());
}

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 6, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string in(bytes);
  std::string out(deflateBound(&stream, static_cast<uLong>(in.size())), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(in.data());
  stream.avail_in = static_cast<uInt>(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  const int status = deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  REQUIRE(status == Z_STREAM_END);
  return out;
}

Result<Snapshot> read_any(std::string_view bytes, const interchange::Options& options) {
  return interchange::read(MemoryBackend(as_bytes(bytes)), options);
}

std::string plain_bytes(const Snapshot& snapshot) {
  MemoryBackend out;
  REQUIRE_OK(Snapshotter().save(snapshot, out, {.codec = Codec::none}));
  return as_string(out.bytes());
}

}  // namespace ecsnap::test
