// Every operation is one source of blocks, some filters and one sink. A filter is a source that is made from another:
//
//     ArchiveSource file(path, budget, threads);
//     FormatFilter plain(file, Format::v1_0, limits);
//     ECSNAP_TRY(plain.send(sink));
#pragma once

#include <span>
#include <string>

#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/detail/block.hpp"

namespace ecsnap::detail {

struct SnapshotData;

/// What a capture knows of its worlds, and no file holds.
struct CaptureNotes {
  std::span<const std::string> partial_sources;  ///< The files of which the worlds hold only a part.
  std::span<const std::string> slot_records;     ///< Each world's `Provenance::slot_record`.
};

class IBlockSource {
 public:
  virtual ~IBlockSource() = default;
  /// Gives the sink one whole save, as `IBlockSink` describes. It fails with its own error or the sink's. Only a source
  /// that says so can be sent twice.
  virtual Result<void> send(IBlockSink& sink) = 0;
  /// Whether the blocks are just as this process encoded them from live worlds, so that their entities and owners are
  /// known to be valid. Nothing that has been outside the process, or through a filter, is trusted.
  [[nodiscard]] virtual bool trusted() const noexcept { return false; }
  /// The `lasting_name` of the file that the blocks come from, or empty.
  [[nodiscard]] virtual std::string file() const { return {}; }
  [[nodiscard]] virtual CaptureNotes notes() const noexcept { return {}; }
  /// The snapshot whose very blocks these are, or null.
  [[nodiscard]] virtual const SnapshotData* snapshot() const noexcept { return nullptr; }
  /// Those that read the blocks, which may go on to work for what is built from them.
  [[nodiscard]] virtual Threads threads() const noexcept { return 1; }
};

/// Passes the blocks of a source on. A subclass overrides the calls that it cares about.
class BlockFilter : public IBlockSource, protected IBlockSink {
 public:
  explicit BlockFilter(IBlockSource& source) noexcept : source_(source) {}

  Result<void> send(IBlockSink& sink) final {
    next_ = &sink;
    return source_.send(*this);
  }
  [[nodiscard]] bool trusted() const noexcept final { return false; }
  [[nodiscard]] std::string file() const override { return source_.file(); }
  [[nodiscard]] CaptureNotes notes() const noexcept override { return source_.notes(); }
  [[nodiscard]] Threads threads() const noexcept override { return source_.threads(); }

 protected:
  Result<void> begin(const Manifest& manifest) override { return next_->begin(manifest); }
  Result<void> begin_world(const Catalog& catalog) override { return next_->begin_world(catalog); }
  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override {
    return next_->wants(world, section_number);
  }
  Result<void> put(Block& block) override { return next_->put(block); }
  Result<void> finish() override { return next_->finish(); }

  /// The sink that `send` was given.
  [[nodiscard]] IBlockSink& next() const noexcept { return *next_; }

 private:
  IBlockSource& source_;
  IBlockSink* next_ = nullptr;
};

}  // namespace ecsnap::detail
