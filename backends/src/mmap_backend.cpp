#include "ecsnap/backends/mmap_backend.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#ifdef _WIN32
#include "windows.hpp"
#endif

namespace ecsnap {
namespace {

template <class Body>
auto on_file(const std::filesystem::path& path, Body body) {
  auto result = detail::guarded(body);
  if (!result) detail::name_file(result.error(), path);
  return result;
}

Result<void> write_whole(detail::File& file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    ECSNAP_TRY_VALUE(written, file.write(bytes));
    bytes = bytes.subspan(written);
  }
  return {};
}

}  // namespace

Result<MmapBackend> MmapBackend::open(const std::filesystem::path& path) {
  return on_file(path, [&]() -> Result<MmapBackend> {
    ECSNAP_TRY_VALUE(file, detail::File::open(path));
    const std::optional<std::uint64_t> size = file.size();
    if (!size) return failure(ErrorCode::io, "it is not a regular file, so it cannot be mapped");
    if (!std::in_range<std::ptrdiff_t>(*size)) return failure(ErrorCode::io, "it is too large to map");
    ECSNAP_TRY_VALUE(mapping, file.map(static_cast<std::size_t>(*size), false));
    MmapBackend backend(path);
    backend.set_window({.data = mapping.data(), .length = mapping.size(), .stable = false});
    backend.mapping_ = std::move(mapping);
    return backend;
  });
}

Result<MmapBackend> MmapBackend::create(const std::filesystem::path& path) {
  return on_file(path, [&]() -> Result<MmapBackend> {
    ECSNAP_TRY_VALUE(file, detail::AtomicFile::create(path));
    MmapBackend backend(path);
    backend.target_ = file.target();
    backend.pending_ = std::move(file);
    backend.set_window({});
    return backend;
  });
}

Result<void> MmapBackend::grow_window(std::size_t capacity) {
  if (target_.empty()) return ISnapshotBackend::grow_window(capacity);
  return on_file(path_, [&] { return extend(capacity); });
}

Result<void> MmapBackend::extend(std::size_t capacity) {
  const std::size_t length = window_length();
  // It is pending only once it holds the earlier bytes, since a caller may go on after a failure here.
  std::optional<detail::AtomicFile> next;
  if (!pending_) {
    ECSNAP_TRY_VALUE(created, detail::AtomicFile::create(target_));
    next = std::move(created);
  }
  detail::File& file = (next ? *next : *pending_).file();
  capacity = std::max({capacity, length + length / 2, std::size_t{64} << 10});
  ECSNAP_TRY(file.reserve(capacity));
  ECSNAP_TRY_VALUE(mapping, file.map(capacity, true));
  if ((next || detail::mappings_are_copies) && length != 0) std::memcpy(mapping.data(), mapping_.data(), length);
  if (next) pending_ = std::move(next);
  set_window({mapping.data(), length, capacity});
  mapping_ = std::move(mapping);
  return {};
}

Result<void> MmapBackend::commit() {
  if (!pending_) return {};
  return on_file(path_, [&] { return publish(*std::exchange(pending_, std::nullopt)); });
}

Result<void> MmapBackend::publish(detail::AtomicFile file) {
  // With no capacity left, the next write starts another temporary file.
  set_window({.data = mapping_.data(), .length = window_length(), .stable = false});
  const std::size_t length = window_length();
  ECSNAP_TRY(detail::mappings_are_copies ? write_whole(file.file(), {mapping_.data(), length}) : mapping_.sync());
#ifdef _WIN32
  // Windows neither shortens a file that is mapped, nor always replaces one. So a copy is kept to be read.
  ECSNAP_TRY_VALUE(copy, detail::mapped_copy({mapping_.data(), length}));
  set_window({.data = copy.data(), .length = length});
  mapping_ = detail::Mapping(std::move(copy));
#endif
  ECSNAP_TRY(file.file().truncate(length));
  return file.commit();
}

}  // namespace ecsnap
