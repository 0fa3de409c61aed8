// Each file format, to and from a `Document`. These may throw `std::bad_alloc`.
#pragma once

#include <optional>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/interchange.hpp"
#include "ecsnap/saves/detail/document.hpp"

namespace ecsnap::detail {

using Progress = decltype(interchange::Options::progress);

/// The member "ecsnap" of JSON in this format.
[[nodiscard]] constexpr std::uint32_t json_version(Format format) noexcept { return format == Format::v1_0 ? 1 : 11; }

enum class FileFormat : std::uint8_t { snapshot, json, model_folder, zenecs };

/// What `read_document` found its source to be.
struct Origin {
  FileFormat format = FileFormat::snapshot;
  bool gzipped = false;
  /// JSON without an "ecsnap" member, which another program wrote and may not read again once it is rewritten.
  bool foreign_json = false;
  /// Set for a snapshot.
  std::optional<SnapshotInfo> info = {};
};

/// Reads any format, to the end of the source. A path is named in the error.
[[nodiscard]] Result<Document> read_document(const Location& source, const interchange::Options& options,
                                             Origin* origin = nullptr) noexcept;

/// As `Snapshotter::salvage`, for a snapshot that may be gzipped. Of damaged gzip data, it takes what comes before the
/// damage. A path is named in the error.
[[nodiscard]] Result<SalvageResult> salvage_snapshot(const Location& damaged, MemoryBackend& out, const Limits& limits,
                                                     std::optional<Format> format = {}) noexcept;

/// Reads `in` to its end. It seeks back only for a file whose schemas come after its entities.
[[nodiscard]] Result<Document> read_json(ISnapshotBackend& in, Budget& budget, const Progress& progress,
                                         bool* foreign = nullptr);

/// A part of a document. With an entity or a component, only those and their schemas are written.
struct JsonSelection {
  /// Only this world, as a file of its own, with no metadata or attachments.
  std::optional<std::size_t> world = {};
  std::optional<std::uint32_t> entity = {};
  std::optional<std::string> component = {};  ///< A stable id, for all its instances, or "id#instance".
  Limits limits = {};                         ///< Those that the JSON is to be read with.
  /// Without the plugins, a load cannot tell which of their migrations the data has had. A model has them in its index.
  bool plugins = true;
};

/// Does not flush `out`.
[[nodiscard]] Result<void> write_json(const Document& document, ISnapshotBackend& out, const Progress& progress,
                                      const JsonSelection& selection = {});

/// Replaces the model in a folder, whole or not at all. The path is named in the error.
[[nodiscard]] Result<void> write_folder(const Document& document, const std::filesystem::path& folder,
                                        const interchange::Options& options) noexcept;

}  // namespace ecsnap::detail
