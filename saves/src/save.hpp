// The steps that saves, captures and hashes share.
#pragma once

#include "snapshot_data.hpp"
#include "world_encoder.hpp"

namespace ecsnap::detail {

/// The attachments of one file, in the order of their names. It borrows them.
class Attachments {
 public:
  [[nodiscard]] Result<void> add(const std::vector<Attachment>& given);
  [[nodiscard]] Result<void> list_in(Manifest& manifest, Budget& budget) const;
  [[nodiscard]] Result<void> encode(IBlockSink& sink, std::size_t worlds) const;

  std::map<std::string_view, ByteSpan> all;
};

/// The worlds of one save, capture or hash. After `release` it serves the next, and has its memory still.
class Save {
 public:
  explicit Save(const SnapshotterState& state) noexcept : budget(state.limits), state_(state) {}

  /// Runs the hooks, and borrows the worlds and the options until `release`.
  [[nodiscard]] Result<void> survey(const Worlds& given, const SaveOptions& options);
  [[nodiscard]] Result<void> encode(IBlockSink& sink);
  /// Both of those. After a failure `data` is good only to be filled again.
  [[nodiscard]] Result<void> capture(const Worlds& given, const SaveOptions& options, SnapshotData& data);
  void release() noexcept;
  /// As in `WorldEncoder`.
  void trim() noexcept;

  Budget budget;
  SaveResult result;
  std::vector<std::string_view> partial_sources;

 private:
  const SnapshotterState& state_;
  std::vector<NamedWorld> worlds_;
  Manifest manifest_;
  Attachments attachments_;
  std::vector<WorldEncoder> encoders_;
};

/// Lends the `Snapshotter`'s warm `Save`, or a new one while that is in use.
class SaveLoan {
 public:
  explicit SaveLoan(const SnapshotterState& state);
  SaveLoan(const SaveLoan&) = delete;
  SaveLoan& operator=(const SaveLoan&) = delete;
  ~SaveLoan();

  Save* operator->() const noexcept { return save_.get(); }

 private:
  const SnapshotterState& state_;
  std::unique_ptr<Save> save_;
};

}  // namespace ecsnap::detail
