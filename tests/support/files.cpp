#include "support/files.hpp"

#include <chrono>
#include <fstream>
#include <set>

#include "support/checks.hpp"

namespace ecsnap::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
  auto number = std::chrono::steady_clock::now().time_since_epoch().count();
  do {
    path_ = fs::temp_directory_path() / ("ecsnap-test-" + std::to_string(number++));
  } while (!fs::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::listing() const {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) names.insert(entry.path().filename().string());
  std::string all;
  for (const std::string& name : names) all += (all.empty() ? "" : " ") + name;
  return all;
}

std::string read_file(const fs::path& path) {
  std::string bytes(static_cast<std::size_t>(fs::file_size(path)), '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) FAIL("cannot read " << path);
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes << std::flush)) FAIL("cannot write " << path);
}

std::string as_string(std::span<const std::byte> bytes) { return std::string(detail::text_of(bytes)); }

std::span<const std::byte> as_bytes(std::string_view text) { return detail::bytes_of(text); }

std::string hex(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::byte byte : bytes) text += {digits[static_cast<int>(byte) / 16], digits[static_cast<int>(byte) % 16]};
  return text;
}

std::string save_bytes(const Snapshotter& snap, const World& world, const SaveOptions& options) {
  MemoryBackend out;
  must(snap.save(world, out, options));
  return as_string(out.bytes());
}

Result<LoadResult> load_bytes(const Snapshotter& snap, World& world, std::string_view bytes,
                              const LoadOptions& options) {
  return snap.load(world, MemoryBackend{as_bytes(bytes)}, options);
}

}  // namespace ecsnap::test
