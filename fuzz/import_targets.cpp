// JSON and other engines' files.
#include <zlib.h>

#include <ecsnap/interchange.hpp>

#include "promises.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

std::string gzipped(std::string_view bytes) {
  z_stream stream{};
  constexpr int smallest_gzip_window = 16 + 9;
  expect(deflateInit2(&stream, 1, Z_DEFLATED, smallest_gzip_window, 1, Z_DEFAULT_STRATEGY) == Z_OK, "zlib starts");
  std::string packed(2 * bytes.size() + 64, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  expect(deflate(&stream, Z_FINISH) == Z_STREAM_END, "zlib finishes");
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

bool import(std::string_view file) {
  static const Snapshotter snap = first_release();
  static Victim<World> victim(snap, saved(snap, sample_worlds()[3]));
  const Result<Snapshot> snapshot = interchange::read(backend_of(file), {small_limits});
  if (!snapshot) {
    expect_refusal(snapshot.error());
    return false;
  }
  if (file.starts_with('\x89')) return true;
  expect(snap.verify(backend_of(saved(*snapshot))), "what is imported is a valid file");
  expect_lossless_json(*snapshot);
  victim.attempt(Codec::none, [&](World& world) { return snap.load(world, *snapshot, options_for(0)); });
  return true;
}

}  // namespace

bool run_json(std::string_view input) { return import(input); }

// The first byte says whether to gzip the rest, which then has the right checksum, and how much of that to keep.
bool run_zenecs(std::string_view input) {
  const auto choice = static_cast<std::uint8_t>(input.empty() ? 0 : input[0]);
  input.remove_prefix(input.empty() ? 0 : 1);
  if (choice < 0xF0) return import(input);
  const std::string packed = gzipped(input);
  if (choice == 0xF0) return import(packed);
  if (choice == 0xF1)
    return import(gzipped(input.substr(0, input.size() / 2)) + gzipped(input.substr(input.size() / 2)));
  return import(choice == 0xF2 ? packed + std::string(input) : packed.substr(0, packed.size() * (choice - 0xF2) / 14));
}

}  // namespace ecsnap::fuzz
