#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/interchange/detail/formats.hpp"
#include "ecsnap/saves/detail/public_call.hpp"

namespace ecsnap::detail {

Result<Document> read_document(const SaveTarget& source, const interchange::Options& options, Origin* origin) noexcept {
  if (source.backend() == nullptr && source.path().extension() != ".json")
    return open_document(source.path(), options.limits);
  return public_call(source.path(), [&]() -> Result<Document> {
    Budget budget(options.limits);
    if (origin != nullptr) origin->format = FileFormat::json;
    bool* foreign = origin == nullptr ? nullptr : &origin->foreign_json;
    if (source.backend() != nullptr) return read_json(*source.backend(), budget, options.progress, foreign);
    ECSNAP_TRY_VALUE(opened, File::open(source.path()));
    FileReader in(std::move(opened));
    return read_json(in, budget, options.progress, foreign);
  });
}

}  // namespace ecsnap::detail
