// The registry as text to check in, and that text against today's registry. docs/migrations.md shows the text.
#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "provenance.hpp"

namespace ecsnap {
namespace detail {
namespace {

constexpr std::string_view first_line = "ecsnap schemas 1";

// `open` holds the nodes that this one is inside, so that a recursive type can say how many levels up it is.
void write_node(std::ostream& out, const Schema& schema, std::uint32_t index, std::vector<std::uint32_t>& open) {
  if (const auto outer = std::ranges::find(open, index); outer != open.end()) {
    out << "again " << open.end() - outer << '\n';
    return;
  }
  const Schema::Node& node = schema.node(index);
  out << to_string(node.kind);
  if (node.kind == Kind::array) out << ' ' << node.count;
  out << '\n';
  open.push_back(index);
  const std::string indent(2 * open.size(), ' ');
  for (const Schema::Member& member : node.members) {
    out << indent << std::quoted(member.name) << ' ';
    write_node(out, schema, member.node, open);
  }
  for (const Schema::Enumerator& one : node.enumerators)
    out << indent << std::quoted(one.name) << " = " << one.value << '\n';
  open.pop_back();
}

/// What the text says.
struct Release {
  struct Entry {
    PoolInfo info;
    std::vector<Schema::Node> nodes;
    bool derived = false;
  };
  std::vector<Entry> entries;
  WorldInfo history;
};

class Parser {
 public:
  Result<Release> parse(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::istringstream lines{std::string(text)};
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      const bool understood = ++number == 1 ? line == first_line : line.empty() || parse_line(line);
      if (!understood)
        return fail(ErrorCode::invalid_argument, "line ", number, " is not one that schema_text writes: ", quote(line));
    }
    if (number == 0) return fail(ErrorCode::invalid_argument, "the schema text is empty");
    return std::move(release_);
  }

 private:
  bool parse_line(const std::string& line) {
    std::istringstream in(line);
    in.imbue(std::locale::classic());
    const std::size_t depth = line.find_first_not_of(' ') / 2;
    std::string word;
    if (depth != 0) return depth <= open_.size() && in >> std::quoted(word) && parse_member(in, depth, word);
    open_.clear();
    in >> word;
    if (word == "migration") {
      MigrationInfo& migration = release_.history.migrations.emplace_back();
      return !(in >> migration.order >> std::quoted(migration.id) >> word >> std::quoted(migration.owner)).fail();
    }
    Release::Entry& entry = release_.entries.emplace_back();
    entry.derived = word == "class";
    if ((!entry.derived && word != "component") || !(in >> std::quoted(entry.info.id))) return false;
    return (entry.derived || in >> word >> entry.info.version) && in >> word && add_node(in, word);
  }

  bool parse_member(std::istream& in, std::size_t depth, const std::string& name) {
    open_.resize(depth);
    std::vector<Schema::Node>& nodes = release_.entries.back().nodes;
    Schema::Node& parent = nodes[open_.back()];
    std::string word;
    in >> word;
    if (word == "=") return !(in >> parent.enumerators.emplace_back(Schema::Enumerator{name}).value).fail();
    std::size_t levels = 0;
    if (word == "again" && (!(in >> levels) || levels == 0 || levels > depth)) return false;
    parent.members.push_back({name, levels != 0 ? open_[depth - levels] : static_cast<std::uint32_t>(nodes.size())});
    return levels != 0 || add_node(in, word);
  }

  bool add_node(std::istream& in, std::string_view kind_name) {
    std::vector<Schema::Node>& nodes = release_.entries.back().nodes;
    open_.push_back(static_cast<std::uint32_t>(nodes.size()));
    Schema::Node& node = nodes.emplace_back(Schema::Node{Kind::boolean});
    while (node.kind <= Kind::opaque && to_string(node.kind) != kind_name)
      node.kind = static_cast<Kind>(static_cast<int>(node.kind) + 1);
    return node.kind <= Kind::opaque && (node.kind != Kind::array || in >> node.count);
  }

  Release release_;
  std::vector<std::uint32_t> open_;
};

// `earlier` is what the old release had: an upgrade of its own will not run again on its saves.
bool upgraded_since(const SnapshotterState& state, const WorldInfo& earlier, const std::string& id) {
  return std::ranges::any_of(state.migrations.list(), [&](const MigrationInfo& one) {
    return one.id.starts_with(id + "->") && std::ranges::count(earlier.migrations, one.id, &MigrationInfo::id) == 0;
  });
}

std::vector<std::string> component_breaks(const SnapshotterState& state, const Release& release, const PoolInfo& old) {
  const Component* component = table_of(state.components).find(old.id);
  if (component == nullptr) {
    const auto consumed_it = [&](const MigrationInfo& one) { return one.id.starts_with(old.id + "->"); };
    if (upgraded_since(state, release.history, old.id) || std::ranges::any_of(release.history.migrations, consumed_it))
      return {};
    return {"it is no longer registered, is no former id, and has no upgrade"};
  }
  if (!component->codec) return {"it has no formatter"};
  if (const std::uint32_t own = component->formatter->version(); old.version > own) {
    return {concat("its version went down from ", old.version, " to ", own)};
  }
  std::vector<std::string> breaks;
  component->codec->list_risks(old.schema, breaks);
  Budget budget(state.limits);
  ValueReader in({budget});
  if (breaks.empty() && !component->codec->decoder(old.schema, in)) breaks.push_back(in.take_error().message());
  return breaks;
}

std::vector<std::string> class_breaks(const SnapshotterState& state, const PoolInfo& old) {
  for (const auto& derived : table_of(state.components).derived())
    if (derived->id == old.id) return list_risks(old.schema, *derived->type);
  return {"it is no longer registered"};
}

}  // namespace
}  // namespace detail

Result<std::string> Snapshotter::schema_text() const noexcept {
  return detail::guarded([&]() -> Result<std::string> {
    ECSNAP_TRY(state_->check());
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << detail::first_line << '\n';
    std::vector<std::uint32_t> open;
    for (const ComponentInfo& info : state_->components.list()) {
      const detail::Component& component = *detail::table_of(state_->components).find(info.type);
      if (!component.codec) continue;
      out << "component " << std::quoted(info.id) << " version " << component.formatter->version() << ' ';
      detail::write_node(out, component.schema, 0, open);
    }
    std::map<std::string, const TypeInfo*> classes;
    for (const auto& derived : detail::table_of(state_->components).derived()) classes[derived->id] = derived->type;
    for (const auto& [id, type] : classes) {
      ECSNAP_TRY_VALUE(schema, type->schema());
      out << "class " << std::quoted(id) << ' ';
      detail::write_node(out, schema, 0, open);
    }
    for (const MigrationInfo& one : state_->migrations.list()) {
      out << "migration " << one.order << ' ' << std::quoted(one.id) << " of " << std::quoted(one.owner) << '\n';
    }
    return out.str();
  });
}

Result<std::vector<std::string>> Snapshotter::breaking_changes(std::string_view earlier_text) const noexcept {
  return detail::guarded([&]() -> Result<std::vector<std::string>> {
    ECSNAP_TRY(state_->check());
    ECSNAP_TRY_VALUE(release, detail::Parser().parse(earlier_text));
    std::vector<std::string> all;
    for (detail::Release::Entry& entry : release.entries) {
      const std::string name = (entry.derived ? "class " : "component ") + detail::quote(entry.info.id);
      auto schema = Schema::make(std::move(entry.nodes));
      if (!schema) return detail::fail(ErrorCode::invalid_argument, name, ": ", schema.error().message());
      entry.info.schema = std::move(*schema);
      for (const std::string& one : entry.derived ? detail::class_breaks(*state_, entry.info)
                                                  : detail::component_breaks(*state_, release, entry.info)) {
        all.push_back(detail::concat(name, ": ", one));
      }
    }
    const std::vector<MigrationInfo> known = state_->migrations.list();
    for (const MigrationInfo& had : detail::under_todays_ids(*state_, release.history.migrations)) {
      if (const auto now = std::ranges::find(known, had.id, &MigrationInfo::id); now != known.end()) {
        if (now->owner == had.owner) continue;
        all.push_back(detail::concat("migration ", detail::quote(had.id), " has moved from ",
                                     detail::owner_name(had.owner), " to ", detail::owner_name(now->owner),
                                     ", so saves that have had it are refused or have it twice"));
        continue;
      }
      all.push_back(detail::concat("migration ", detail::quote(had.id), " is gone, ",
                                   detail::check_not_newer(*state_, {{}, 0, {had}})
                                       ? "so saves from before it are not migrated; if it was renamed, it runs twice"
                                       : "so saves that have had it are refused as newer"));
    }
    return all;
  });
}

}  // namespace ecsnap
