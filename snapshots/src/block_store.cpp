#include "block_store.hpp"

#include <mutex>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "snapshots/repairing.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap::detail {
namespace {

/// A save in memory that `Owner` holds: a copy, or a mapping.
template <class Owner>
class BytesInMemory final : public IStoredBytes {
 public:
  explicit BytesInMemory(Owner owner) noexcept : owner_(std::move(owner)) {}

  Result<void> read_at(std::uint64_t offset, std::span<std::byte> out) const override {
    Cursor in(in_memory());
    in.take(offset);
    std::ranges::copy(in.take(out.size()), out.begin());
    return in.ok() ? Result<void>() : fail(ErrorCode::truncated, "it is cut off at offset ", owner_.size());
  }
  [[nodiscard]] ByteSpan in_memory() const noexcept override { return {owner_.data(), owner_.size()}; }

 private:
  Owner owner_;
};

/// A save that starts at a position of a backend that can seek.
class BytesInBackend final : public IStoredBytes {
 public:
  BytesInBackend(std::shared_ptr<ISnapshotBackend> in, std::uint64_t start) noexcept
      : in_(std::move(in)), start_(start) {}

  Result<void> read_at(std::uint64_t offset, std::span<std::byte> out) const override {
    const std::scoped_lock lock(mutex_);
    const std::size_t size = in_->seek(start_ + offset) ? BackendAccess::read_up_to(*in_, out) : 0;
    if (const auto& error = in_->error()) return failure(*error);
    return size == out.size() ? Result<void>() : fail(ErrorCode::truncated, "it is cut off at offset ", offset + size);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<ISnapshotBackend> in_;
  std::uint64_t start_;
};

class FileStore final : public IBlockStore {
 public:
  FileStore(ArchiveDirectory directory, std::unique_ptr<IStoredBytes> bytes, std::string file) noexcept
      : directory_(std::move(directory)), bytes_(std::move(bytes)), file_(std::move(file)) {}

  [[nodiscard]] const Manifest& manifest() const noexcept override { return directory_.info.manifest; }
  [[nodiscard]] std::span<const Catalog> catalogs() const noexcept override { return directory_.catalogs; }
  [[nodiscard]] std::span<const BlockPlace> places() const noexcept override { return directory_.blocks; }
  [[nodiscard]] const SnapshotInfo* info() const noexcept override { return &directory_.info; }
  [[nodiscard]] std::string file() const override { return file_; }

  Result<void> read(std::size_t position, Lanes lanes, Block& block) const override {
    std::unique_ptr<BlockReader> reader = take_reader();
    Result<void> outcome = reader->read(directory_, position, *bytes_, lanes, block);
    const std::scoped_lock lock(mutex_);
    idle_readers_.push_back(std::move(reader));
    return outcome;
  }

 private:
  std::unique_ptr<BlockReader> take_reader() const {
    const std::scoped_lock lock(mutex_);
    if (idle_readers_.empty()) return std::make_unique<BlockReader>();
    std::unique_ptr<BlockReader> reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }

  ArchiveDirectory directory_;
  std::unique_ptr<IStoredBytes> bytes_;
  std::string file_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<BlockReader>> idle_readers_;  // Each has buffers that are costly to make.
};

class SnapshotStore final : public IBlockStore {
 public:
  explicit SnapshotStore(Snapshot snapshot) : snapshot_(std::move(snapshot)), data_(data_of(snapshot_)) {
    std::size_t offset = 0;
    for (const SnapshotData::Entry& entry : data_.blocks) {
      places_.push_back(entry.place);
      offsets_.push_back(offset);
      for (const std::size_t size : entry.sizes) offset += size;
    }
  }

  [[nodiscard]] const Manifest& manifest() const noexcept override { return data_.manifest; }
  [[nodiscard]] std::span<const Catalog> catalogs() const noexcept override { return data_.catalogs; }
  [[nodiscard]] std::span<const BlockPlace> places() const noexcept override { return places_; }
  [[nodiscard]] std::string file() const override { return data_.source_path; }
  [[nodiscard]] CaptureNotes notes() const noexcept override { return {data_.partial_sources, data_.slot_records}; }

  Result<void> read(std::size_t position, Lanes /*lanes*/, Block& block) const override {
    Cursor bytes(ByteSpan(data_.lanes).subspan(offsets_[position]));
    data_.blocks[position].lend_to(block, bytes);
    return {};
  }

 private:
  Snapshot snapshot_;
  const SnapshotData& data_;
  std::vector<BlockPlace> places_;
  std::vector<std::size_t> offsets_;
};

using OpenedStore = Result<std::unique_ptr<IBlockStore>>;

/// For a backend that cannot be read again.
OpenedStore open_copy(ISnapshotBackend& in, Budget& budget, std::string file) {
  Bytes copy;
  ECSNAP_TRY_VALUE(directory, read_archive_directory(in, budget, &copy));
  auto bytes = std::make_unique<BytesInMemory<Bytes>>(std::move(copy));
  return std::make_unique<FileStore>(std::move(directory), std::move(bytes), std::move(file));
}

OpenedStore open_backend(std::shared_ptr<ISnapshotBackend> in, Budget& budget, std::optional<Mapping> mapping,
                         std::string file) {
  if (!BackendAccess::can_seek(*in)) return open_copy(*in, budget, std::move(file));
  const std::uint64_t start = in->position();
  Result<ArchiveDirectory> found = read_archive_directory(*in, budget, nullptr);
  if (!found) return failure(with_advice_to_repair(found.error(), *in, start, budget.limits()));
  ArchiveDirectory& directory = *found;
  std::unique_ptr<IStoredBytes> bytes;
  if (mapping && directory.info.codec == Codec::none) {
    bytes = std::make_unique<BytesInMemory<Mapping>>(std::move(*mapping));
  } else {
    bytes = std::make_unique<BytesInBackend>(std::move(in), start);
  }
  return std::make_unique<FileStore>(std::move(directory), std::move(bytes), std::move(file));
}

OpenedStore open_path(const std::filesystem::path& path, FileUse use, Budget& budget) {
  ECSNAP_TRY_VALUE(file, File::open(path));
  std::optional<Mapping> mapping;
  if (const std::uint64_t size = file.size().value_or(0); use == FileUse::map && size != 0) {
    if (!std::in_range<std::ptrdiff_t>(size)) return failure(ErrorCode::io, "it is too large to map");
    ECSNAP_TRY_VALUE(mapped, file.map(static_cast<std::size_t>(size), false));
    mapping = std::move(mapped);
  }
  const bool copies = use == FileUse::replace && !file.can_be_replaced();
  const auto in = std::make_shared<FileReader>(std::move(file));
  const auto advise = [&](Error error) { return with_advice_to_repair(std::move(error), *in, 0, budget.limits()); };
  ECSNAP_TRY_VALUE(store, copies ? open_copy(*in, budget, lasting_name(path)).map_error(advise)
                                 : open_backend(in, budget, std::move(mapping), lasting_name(path)));
  ECSNAP_TRY(check_nothing_follows(*in, store->info()->bytes));
  return std::move(store);
}

}  // namespace

Result<std::unique_ptr<IBlockStore>> open_store(const LoadSource& source, FileUse use, Budget& budget) {
  if (source.backend() != nullptr) return open_copy(*source.backend(), budget, {});
  if (source.snapshot() == nullptr) return open_path(source.path(), use, budget);
  if (source.snapshot()->manifest().worlds.empty()) return fail(ErrorCode::empty, "the snapshot is empty");
  ECSNAP_TRY(charge_snapshot(data_of(*source.snapshot()), budget));
  return std::make_unique<SnapshotStore>(*source.snapshot());
}

Result<std::unique_ptr<IBlockStore>> open_store(std::shared_ptr<ISnapshotBackend> backend, Budget& budget) {
  if (!backend) return fail(ErrorCode::invalid_argument, "the backend is null");
  return open_backend(std::move(backend), budget, std::nullopt, {});
}

}  // namespace ecsnap::detail
