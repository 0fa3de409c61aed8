#include "ecsnap/backends/detail/file_backend.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<std::size_t> FileReader::read_some(std::span<std::byte> bytes) {
  ECSNAP_TRY_VALUE(size, file_.read(bytes));
  if (stamp_ != 0 && file_.stamp() != stamp_) return failure(ErrorCode::io, "it changed while it was being read");
  return size;
}

Result<std::size_t> FileWriter::write_some(std::span<const std::byte> bytes) {
  constexpr std::size_t worth_a_call = std::size_t{32} << 10;
  if (small_writes_.size() + bytes.size() > worth_a_call) ECSNAP_TRY(drain());
  if (bytes.size() > worth_a_call) return file_.file().write(bytes);
  small_writes_.append(bytes);
  return bytes.size();
}

Result<void> FileWriter::drain() {
  for (ByteSpan rest = small_writes_; !rest.empty();) {
    ECSNAP_TRY_VALUE(written, file_.file().write(rest));
    rest = rest.subspan(written);
  }
  small_writes_.clear();
  return {};
}

Result<void> FileWriter::commit() {
  ECSNAP_TRY(drain());
  return file_.commit();
}

Result<void> NewFileWriter::commit() {
  ECSNAP_TRY(file_.sync());
  return file_.close();
}

}  // namespace ecsnap::detail
