// Pairs the worlds of two saves, and compares what the manifests hold.
#include "ecsnap/snapshots/diff.hpp"

#include <array>
#include <map>

#include "comparison.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/hasher.hpp"
#include "snapshots/view_source.hpp"

namespace ecsnap {
namespace detail {
namespace {

using Subject = Difference::Subject;
using NamedFacts = std::map<std::string, Value>;

/// Reports each name whose facts differ: first those that `a` has, in order. Calls `both` after each that both have.
template <class Both>
Result<void> compare_named(Subject subject, const NamedFacts& a, const NamedFacts& b, Comparison& run, Both both) {
  for (const auto& [name, fact] : a) {
    const auto other = b.find(name);
    run.report_facts({.subject = subject, .name = name}, fact, other == b.end() ? Value() : other->second);
    if (other != b.end() && run.running()) ECSNAP_TRY(both(name));
  }
  for (const auto& [name, fact] : b)
    if (!a.contains(name)) run.report_facts({.subject = subject, .name = name}, {}, fact);
  return {};
}

Result<void> compare_named(Subject subject, const NamedFacts& a, const NamedFacts& b, Comparison& run) {
  return compare_named(subject, a, b, run, [](const std::string& /*name*/) { return Result<void>(); });
}

NamedFacts metadata_facts(const Manifest& manifest) { return {manifest.metadata.begin(), manifest.metadata.end()}; }

NamedFacts plugin_facts(const Manifest& manifest) {
  NamedFacts all;
  for (const PluginInfo& plugin : manifest.plugins) all[plugin.id] = plugin.version;
  return all;
}

NamedFacts attachment_facts(const Manifest& manifest) {
  NamedFacts all;
  for (const AttachmentInfo& one : manifest.attachments) all[one.name] = Value::Object{{"bytes", one.size}};
  return all;
}

NamedFacts migration_facts(const WorldInfo& world) {
  NamedFacts all;
  for (const MigrationInfo& one : world.migrations)
    all[one.owner.empty() ? one.id : concat(one.id, " of ", one.owner)] = one.order;
  return all;
}

Result<void> compare_manifests(const SnapshotView& a, const SnapshotView& b, Comparison& run) {
  ECSNAP_TRY(compare_named(Subject::metadata, metadata_facts(a.manifest()), metadata_facts(b.manifest()), run));
  ECSNAP_TRY(compare_named(Subject::plugin, plugin_facts(a.manifest()), plugin_facts(b.manifest()), run));
  const auto compare_bytes = [&](const std::string& name) -> Result<void> {
    ECSNAP_TRY_VALUE(first, a.attachment(name));
    ECSNAP_TRY_VALUE(second, b.attachment(name));
    run.report_bytes({.subject = Subject::attachment, .name = name}, first, second);
    return {};
  };
  return compare_named(Subject::attachment, attachment_facts(a.manifest()), attachment_facts(b.manifest()), run,
                       compare_bytes);
}

Result<void> compare_world_pair(const WorldView& a, const WorldView& b, Comparison& run) {
  ECSNAP_TRY(compare_named(Subject::migration, migration_facts(a.info()), migration_facts(b.info()), run));
  return run.running() ? compare_worlds(a, b, run) : Result<void>();
}

Result<void> compare_worlds_by_name(const SnapshotView& a, const SnapshotView& b, Comparison& run) {
  using Side = std::optional<WorldView>;
  std::map<std::string_view, std::pair<Side, Side>> pairs;
  for (std::size_t i = 0; i < a.world_count(); ++i) pairs[a.manifest().worlds[i].name].first = a.world(i);
  for (std::size_t i = 0; i < b.world_count(); ++i) pairs[b.manifest().worlds[i].name].second = b.world(i);
  const auto size = [](const Side& world) {
    return world ? Value(Value::Object{{"entities", world->info().entities}}) : Value();
  };
  for (const auto& [name, pair] : pairs) {
    if (!pair.first || !pair.second) {
      run.report_facts({.subject = Subject::world, .name = name}, size(pair.first), size(pair.second));
      continue;
    }
    run.world = name;
    ECSNAP_TRY(compare_world_pair(*pair.first, *pair.second, run));
    run.world.reset();
  }
  return {};
}

/// The hash as 16 hex digits.
Result<std::string> hash_fact(const SnapshotView& view) {
  Budget budget(view.limits());
  Hasher hasher(budget);
  ECSNAP_TRY(ViewSource(view).send(hasher));
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hasher.value() >> shift & 15];
  return digits;
}

Result<void> compare_all(const SnapshotView& a, const SnapshotView& b, bool ignore_metadata, Comparison& run) {
  const bool single = a.world_count() == 1 && b.world_count() == 1;
  ECSNAP_TRY(single ? compare_world_pair(a.world(), b.world(), run) : compare_worlds_by_name(a, b, run));
  // Equal values can be stored in ways that only the hash tells apart.
  if (run.running() && run.count() == 0) {
    ECSNAP_TRY_VALUE(first, hash_fact(a));
    ECSNAP_TRY_VALUE(second, hash_fact(b));
    run.report_facts({.subject = Subject::hash}, first, second);
  }
  if (ignore_metadata) return {};
  if (single) {
    run.report_facts({.subject = Subject::world, .field = property_path("name")}, a.world().info().name,
                     b.world().info().name);
  }
  return compare_manifests(a, b, run);
}

}  // namespace
}  // namespace detail

std::string_view to_string(Difference::Subject subject) noexcept {
  constexpr std::array<std::string_view, 15> names = {"entity",    "component", "resource", "shared",     "storage",
                                                      "schema",    "order",     "holes",    "slots",      "world",
                                                      "migration", "metadata",  "plugin",   "attachment", "hash"};
  const auto position = static_cast<std::size_t>(subject);
  return position < names.size() ? names[position] : "unknown";
}

Result<std::uint64_t> diff_saves(const SnapshotView& a, const SnapshotView& b,
                                 const std::function<bool(const Difference&)>& visit,
                                 const DiffOptions& options) noexcept {
  return detail::guarded([&]() -> Result<std::uint64_t> {
    if (!visit) return detail::fail(ErrorCode::invalid_argument, "the function to give the differences to is empty");
    detail::Comparison run(visit, options.limits.value_or(a.limits()));
    ECSNAP_TRY(detail::compare_all(a, b, options.ignore_metadata, run));
    if (run.error) return failure(*run.error);
    return run.count();
  });
}

}  // namespace ecsnap
