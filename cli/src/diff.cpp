#include <map>

#include "commands.hpp"
#include "diff_values.hpp"
#include "diff_worlds.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using detail::Document;
using detail::Json;
using Values = std::map<std::string, Json>;

struct Save {
  Document document;
  std::uint64_t hash;
};

// By way of a snapshot, so that keys and shared objects are numbered alike whatever the format was.
Result<Save> read_save(Input& file) {
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  ECSNAP_TRY_VALUE(document, file.named(detail::open_document(snapshot, file.limits())));
  ECSNAP_TRY_VALUE(state, file.named(snapshotter_with(file.limits()).hash(snapshot)));
  return Save{std::move(document), state};
}

/// Calls `visit(key, value in a, value in b)` for each key of either map, with null for a missing value.
template <class Map, class Visit>
void each_key(const Map& a, const Map& b, Visit visit) {
  for (const auto& [key, value] : a) {
    const auto other = b.find(key);
    visit(key, &value, other == b.end() ? nullptr : &other->second);
  }
  for (const auto& [key, value] : b)
    if (!a.contains(key)) visit(key, nullptr, &value);
}

void compare_named(std::string_view kind, const Values& a, const Values& b, DiffPrinter& out) {
  const auto copy = [](const Json* value) { return value == nullptr ? std::nullopt : std::optional(*value); };
  each_key(a, b, [&](const std::string& name, const Json* first, const Json* second) {
    out.compare({.kind = kind, .name = name}, copy(first), copy(second));
  });
}

Json with_member(const char* key, std::size_t amount) {
  Json object = Json::object();
  object.add(key, Json::number(amount));
  return object;
}

Values metadata_of(const Document& document) {
  Values all;
  for (const auto& [key, value] : document.metadata) all[key] = Json::string(value);
  return all;
}

Values plugins_of(const Document& document) {
  Values all;
  for (const PluginInfo& plugin : document.plugins) all[plugin.id] = Json::string(plugin.version);
  return all;
}

Values migrations_of(const Document::Part& part) {
  Values all;
  for (const MigrationInfo& one : part.migrations)
    all[one.owner.empty() ? one.id : one.id + " of " + one.owner] = Json::number(one.order);
  return all;
}

void compare_manifests(const Document& a, const Document& b, DiffPrinter& out) {
  compare_named("metadata", metadata_of(a), metadata_of(b), out);
  compare_named("plugin", plugins_of(a), plugins_of(b), out);
  using Bytes = std::vector<std::byte>;
  const auto size = [](const Bytes* bytes) {
    return bytes == nullptr ? std::nullopt : std::optional(with_member("bytes", bytes->size()));
  };
  each_key(a.attachments, b.attachments, [&](const std::string& name, const Bytes* first, const Bytes* second) {
    const Difference place{.kind = "attachment", .name = name};
    out.compare(place, size(first), size(second));
    if (first != nullptr && second != nullptr)
      compare_bytes(place, detail::text_of(*first), detail::text_of(*second), 32, out);
  });
}

Result<void> compare_parts(const Document::Part& a, const Document::Part& b, DiffPrinter& out) {
  compare_named("migration", migrations_of(a), migrations_of(b), out);
  return compare_worlds(a.world, b.world, out);
}

Result<void> compare_models(const Document& a, const Document& b, DiffPrinter& out) {
  using Part = const Document::Part*;
  std::map<std::string, std::pair<Part, Part>> parts;
  for (const Document::Part& part : a.worlds) parts[part.name].first = &part;
  for (const Document::Part& part : b.worlds) parts[part.name].second = &part;
  const auto size = [](Part part) {
    return part == nullptr ? std::nullopt : std::optional(with_member("entities", part->world.size()));
  };
  for (const auto& [name, pair] : parts) {
    if (pair.first == nullptr || pair.second == nullptr) {
      out.compare({.kind = "world", .name = name}, size(pair.first), size(pair.second));
      continue;
    }
    out.world = name;
    ECSNAP_TRY(compare_parts(*pair.first, *pair.second, out));
    out.world.reset();
  }
  return {};
}

}  // namespace

Result<bool> diff(Input a, Input b, const DiffRequest& request) {
  if (a.name() == "-" && b.name() == "-")
    return detail::fail(ErrorCode::invalid_argument, "only one of the two saves can be standard input");
  ECSNAP_TRY_VALUE(first, read_save(a));
  ECSNAP_TRY_VALUE(second, read_save(b));
  const Document& left = first.document;
  const Document& right = second.document;

  DiffPrinter out(request.as_json);
  const bool single = left.worlds.size() == 1 && right.worlds.size() == 1;
  ECSNAP_TRY(single ? compare_parts(left.worlds[0], right.worlds[0], out) : compare_models(left, right, out));
  // A file can hold state that a load drops, such as a shared object that nothing points to.
  if (out.count() == 0)
    out.compare({.kind = "hash"}, Json::string(hash_text(first.hash)), Json::string(hash_text(second.hash)));
  if (!request.ignore_metadata) {
    if (single) {
      out.compare({.kind = "world", .field = "name"}, Json::string(left.worlds[0].name),
                  Json::string(right.worlds[0].name));
    }
    compare_manifests(left, right, out);
  }
  out.finish();
  return out.count() != 0;
}

}  // namespace ecsnap::cli
