#include "calls.hpp"

#include "ecsnap/core/version.hpp"

namespace ecsnap::c {
namespace {

static_assert(static_cast<int>(ErrorCode::invalid_argument) + 1 == ECSNAP_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::conflict) + 1 == ECSNAP_CONFLICT &&
              static_cast<int>(ErrorCode::incompatible) + 1 == ECSNAP_INCOMPATIBLE);

thread_local std::optional<Error> last_error;

ecsnap_limits limits_for_c(const Limits& limits) noexcept {
  return {limits.decoded_bytes, limits.memory_bytes, limits.entities, limits.pools,
          limits.elements,      limits.string_bytes, limits.depth};
}

std::uint64_t memory_of(const Value& value) {
  std::uint64_t bytes = sizeof(Value);
  if (const auto* text = std::get_if<std::string>(&value.data())) bytes += text->size();
  if (const Value::List* items = value.list())
    for (const Value& item : *items) bytes += memory_of(item);
  if (const Value::Object* members = value.object())
    for (const auto& [name, member] : *members) bytes += sizeof(std::string) + name.size() + memory_of(member);
  return bytes;
}

}  // namespace

ecsnap_code report(const Result<void>& outcome) noexcept {
  if (outcome) return ECSNAP_OK;
  return static_cast<ecsnap_code>(last_error.emplace(outcome.error()).code) + 1;
}

std::filesystem::path path_of(std::string_view text) { return std::u8string(text.begin(), text.end()); }

Limits limits_of(const ecsnap_limits* given) noexcept {
  if (given == nullptr) return {};
  return {given->decoded_bytes, given->memory_bytes, given->entities, given->pools,
          given->elements,      given->string_bytes, given->depth};
}

Result<WorldView> world_at(const SnapshotView& save, std::size_t world) {
  if (world < save.world_count()) return save.world(world);
  return fail(ErrorCode::not_found, "there is no world ", world, ": the save has ", save.world_count());
}

Result<StoredPool> pool_at(const SnapshotView& save, std::size_t world, std::size_t pool) {
  ECSNAP_TRY_VALUE(found, world_at(save, world));
  if (pool < found.pools().size()) return found.pool(pool);
  return fail(ErrorCode::not_found, "there is no pool ", pool, ": the world has ", found.pools().size());
}

Result<Value> ValueMaker::make(const ValueView& stored) {
  ECSNAP_TRY_VALUE(value, stored.to_value(left_));
  ECSNAP_TRY(charge(value));
  return std::move(value);
}

Result<void> ValueMaker::charge(const Value& value) {
  const std::uint64_t bytes = memory_of(value);
  if (bytes > left_.memory_bytes) return fail(ErrorCode::limit, "its values take more than Limits::memory_bytes");
  left_.memory_bytes -= bytes;
  return {};
}

}  // namespace ecsnap::c

uint32_t ecsnap_abi_version() { return ECSNAP_ABI_VERSION; }
const char* ecsnap_version() { return ECSNAP_VERSION; }

const char* ecsnap_code_name(ecsnap_code code) {
  if (code < 0 || code > static_cast<int>(ecsnap::ErrorCode::in_use) + 1) return "unknown";
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a literal
  return code == ECSNAP_OK ? "ok" : to_string(static_cast<ecsnap::ErrorCode>(code - 1)).data();
}

const char* ecsnap_last_error() { return ecsnap::c::last_error ? ecsnap::c::last_error->message().c_str() : ""; }

ecsnap_limits ecsnap_default_limits() { return ecsnap::c::limits_for_c({}); }
ecsnap_limits ecsnap_tight_limits() { return ecsnap::c::limits_for_c(ecsnap::Limits::tight()); }
