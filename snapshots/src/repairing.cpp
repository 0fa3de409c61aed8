#include "snapshots/repairing.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/repair.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Damage to the signature makes a file look foreign.
bool may_be_a_burst(const Error& error) noexcept {
  return error.code == ErrorCode::corrupt || error.code == ErrorCode::foreign;
}

Result<bool> read_and_repair(ISnapshotBackend& in, std::uint64_t start, const Limits& limits, Bytes& whole) {
  const std::uint64_t end = in.length().value_or(0);
  if (end < start + signature_size) return false;
  std::array<std::byte, signature_size> first{};
  std::array<std::byte, signature_size> last{};
  const auto read_at = [&](std::uint64_t offset, std::span<std::byte> bytes) {
    return in.seek(offset) && BackendAccess::read_up_to(in, bytes) == bytes.size();
  };
  if (!read_at(start, first) || !read_at(end - last.size(), last) || !may_have_parity(first, last, end - start) ||
      !in.seek(start)) {
    return false;
  }
  Budget budget(limits);
  Bytes copy;
  ECSNAP_TRY_VALUE(bytes, read_to_end(in, copy, budget));
  return repair(bytes, budget, whole);
}

std::optional<Bytes> repaired(ISnapshotBackend& in, std::uint64_t start, const Limits& limits) {
  Bytes whole;
  if (!guarded([&] { return read_and_repair(in, start, limits, whole); }).value_or(false)) return {};
  return whole;
}

}  // namespace

Result<ByteSpan> read_to_end(ISnapshotBackend& in, Bytes& copy, Budget& budget) {
  const std::uint64_t left = std::max(in.length().value_or(0), in.position()) - in.position();
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, left));
  const auto size = static_cast<std::size_t>(left);
  if (const std::byte* lent = BackendAccess::borrow(in, size)) return ByteSpan(lent, size);
  constexpr std::size_t step = std::size_t{64} << 10;
  copy.reserve(size + step);
  for (std::size_t read = step; read == step;) {
    read = BackendAccess::read_up_to(in, {copy.extend(step), step});
    copy.resize(copy.size() - step + read);
    if (copy.size() > size) ECSNAP_TRY(budget.charge(Cost::memory_bytes, std::min(read, copy.size() - size)));
  }
  if (const auto& error = in.error()) return failure(*error);
  return ByteSpan(copy);
}

std::optional<Bytes> repaired_file(const std::filesystem::path& path, const Error& error, const Limits& limits) {
  if (!may_be_a_burst(error)) return {};
  Result<File> file = File::open(path);
  if (!file) return {};
  FileReader in(std::move(*file));
  return repaired(in, 0, limits);
}

Error with_advice_to_repair(Error error, ISnapshotBackend& in, std::uint64_t start, const Limits& limits) {
  if (!may_be_a_burst(error) || !BackendAccess::can_seek(in)) return error;
  const std::uint64_t position = in.position();
  const bool repairable = repaired(in, start, limits).has_value();
  in.seek(position);
  if (!repairable) return error;
  const std::string cause = error.code == ErrorCode::foreign ? "its signature is damaged" : error.message();
  return {ErrorCode::corrupt, cause + "; it can be repaired from its parity; salvage does so"};
}

}  // namespace ecsnap::detail
