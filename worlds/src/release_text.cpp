#include "release_text.hpp"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <map>
#include <sstream>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/guard_hints.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view first_line = "ecsnap schemas 1";

class ReleaseWriter {
 public:
  ReleaseWriter() { out_.imbue(std::locale::classic()); }

  Result<std::string> write(const Registries& registries) {
    const ComponentTable& table = table_of(registries.components);
    out_ << first_line << '\n';
    for (const ComponentInfo& info : registries.components.list()) {
      const Component& component = *table.find(info.type);
      if (!component.codec) continue;
      out_ << "component " << std::quoted(info.id) << " version " << component.formatter->version() << ' ';
      write_node(component.schema, 0, component.formatter->type_info(), {});
    }
    std::map<std::string, const TypeInfo*> classes;
    for (const auto& derived : table.derived()) classes[derived->id] = derived->type;
    for (const auto& [id, type] : classes) ECSNAP_TRY(write_type("class", id, *type));
    // Writing an object may add others.
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      const auto [name, type] = objects_[i];
      ECSNAP_TRY(write_type("object", name, *type));
    }
    for (const MigrationInfo& one : registries.migrations.list())
      out_ << "migration " << one.order << ' ' << std::quoted(one.id) << " of " << std::quoted(one.owner) << '\n';
    return out_.str();
  }

 private:
  struct Object {
    std::string name;
    const TypeInfo* type;
  };

  Result<void> write_type(std::string_view word, const std::string& name, const TypeInfo& type) {
    ECSNAP_TRY_VALUE(schema, type.schema());
    out_ << word << ' ' << std::quoted(name) << ' ';
    write_node(schema, 0, &type, {});
    return {};
  }

  // `type` is null for a hand-written formatter.
  void write_node(const Schema& schema, std::uint32_t index, const TypeInfo* type, std::string_view member_hint) {
    const Schema::Node& node = schema.node(index);
    const auto outer = std::ranges::find(open_, index);
    if (outer != open_.end()) {
      out_ << "again " << open_.end() - outer;
    } else {
      out_ << to_string(node.kind);
      if (node.kind == Kind::array) out_ << ' ' << node.count;
      write_detail("as", hint_of(node));
      if (node.kind == Kind::shared && type != nullptr && type->item() != nullptr)
        write_detail("to", name_of_object(*type->item()));
    }
    write_detail("of", member_hint);
    out_ << '\n';
    if (outer != open_.end()) return;

    open_.push_back(index);
    const std::string indent(2 * open_.size(), ' ');
    for (std::size_t i = 0; i < node.members.size(); ++i) {
      out_ << indent << std::quoted(node.members[i].name) << ' ';
      write_node(schema, node.members[i].node, type == nullptr ? nullptr : part_of(*type, i), node.members[i].hint);
    }
    for (const Schema::Enumerator& one : node.enumerators)
      out_ << indent << std::quoted(one.name) << " = " << one.value << '\n';
    open_.pop_back();
  }

  static const TypeInfo* part_of(const TypeInfo& type, std::size_t index) {
    return index < type.fields().size() ? &type.fields()[index].type() : type.item();
  }

  std::string_view hint_of(const Schema::Node& node) const {
    if (!node.hint.empty()) return node.hint;
    if (node.kind == Kind::u64) return guard_hint::number;
    // Only a sequence may hold the type that it is a member of.
    const bool needs_saying = node.kind == Kind::list && std::ranges::count(open_, node.members[0].node) == 0;
    return needs_saying ? guard_hint::sequence : "";
  }

  void write_detail(std::string_view word, std::string_view text) {
    if (!text.empty()) out_ << ' ' << word << ' ' << std::quoted(text);
  }

  std::string name_of_object(const TypeInfo& type) {
    const auto known = std::ranges::find_if(objects_, [&](const Object& one) { return one.type->id() == type.id(); });
    if (known != objects_.end()) return known->name;
    std::string name = full_name(type);
    while (std::ranges::count(objects_, name, &Object::name) != 0) name += '\'';
    objects_.push_back({name, &type});
    return name;
  }

  std::ostringstream out_;
  std::vector<std::uint32_t> open_;  // The nodes around this one, so that a recursive type can say how far up it is.
  std::vector<Object> objects_;
};

class ReleaseParser {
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
    for (Entry& entry : entries_) {
      if (entry.word == "object") continue;
      auto schema = with_objects(entry).and_then(Schema::make);
      if (!schema)
        return fail(ErrorCode::invalid_argument, entry.word, " ", quote(entry.info.id), ": ", schema.error().message());
      entry.info.schema = std::move(*schema);
      (entry.word == "class" ? release_.classes : release_.components).push_back(entry.info);
    }
    return std::move(release_);
  }

 private:
  struct Pointer {
    std::uint32_t node;
    std::string object;
  };
  struct Entry {
    std::string word;
    PoolInfo info = {};
    std::vector<Schema::Node> nodes = {};
    std::vector<Pointer> pointers = {};
  };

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
    if (word != "component" && word != "class" && word != "object") return false;
    Entry& entry = entries_.emplace_back(Entry{word});
    if (!(in >> std::quoted(entry.info.id)) || (word == "component" && !(in >> word >> entry.info.version)))
      return false;
    std::string no_member;
    return in >> word && add_node(in, word) && parse_details(in, no_member);
  }

  bool parse_member(std::istream& in, std::size_t depth, const std::string& name) {
    open_.resize(depth);
    std::vector<Schema::Node>& nodes = entries_.back().nodes;
    const std::uint32_t parent = open_.back();
    std::string word;
    in >> word;
    if (word == "=") return !(in >> nodes[parent].enumerators.emplace_back(Schema::Enumerator{name}).value).fail();
    std::size_t levels = 0;
    if (word == "again" && (!(in >> levels) || levels == 0 || levels > depth)) return false;
    Schema::Member member{name, levels != 0 ? open_[depth - levels] : static_cast<std::uint32_t>(nodes.size())};
    if ((levels == 0 && !add_node(in, word)) || !parse_details(in, member.hint)) return false;
    nodes[parent].members.push_back(std::move(member));
    return true;
  }

  bool add_node(std::istream& in, std::string_view kind_name) {
    std::vector<Schema::Node>& nodes = entries_.back().nodes;
    open_.push_back(static_cast<std::uint32_t>(nodes.size()));
    Schema::Node& node = nodes.emplace_back(Schema::Node{Kind::boolean});
    while (node.kind <= Kind::opaque && to_string(node.kind) != kind_name)
      node.kind = static_cast<Kind>(static_cast<int>(node.kind) + 1);
    return node.kind <= Kind::opaque && (node.kind != Kind::array || in >> node.count);
  }

  // The rest of a line. All but `of` are about the node that was added last.
  bool parse_details(std::istream& in, std::string& member_hint) {
    Entry& entry = entries_.back();
    for (std::string word, text; in >> word;) {
      if (!(in >> std::quoted(text))) return false;
      if (word == "of") {
        member_hint = text;
      } else if (word == "as") {
        entry.nodes.back().hint = text;
      } else if (word == "to" && entry.nodes.back().kind == Kind::shared) {
        entry.pointers.push_back({static_cast<std::uint32_t>(entry.nodes.size() - 1), text});
      } else {
        return false;
      }
    }
    return true;
  }

  // The entry's nodes, and then those of each object that its pointers reach.
  Result<std::vector<Schema::Node>> with_objects(const Entry& entry) const {
    std::vector<Schema::Node> nodes = entry.nodes;
    std::vector<Pointer> pointers = entry.pointers;
    std::map<std::string, std::uint32_t> roots;
    while (!pointers.empty()) {
      const Pointer pointer = std::move(pointers.back());
      pointers.pop_back();
      const auto [root, added] = roots.try_emplace(pointer.object, static_cast<std::uint32_t>(nodes.size()));
      nodes[pointer.node] = {
          .kind = Kind::optional, .members = {{{}, root->second}}, .hint = std::string(guard_hint::pointee)};
      if (!added) continue;
      const auto object = std::ranges::find_if(
          entries_, [&](const Entry& one) { return one.word == "object" && one.info.id == pointer.object; });
      if (object == entries_.end())
        return fail(ErrorCode::invalid_argument, "the text has no object ", quote(pointer.object));
      for (const Schema::Node& node : object->nodes)
        for (Schema::Member& member : nodes.emplace_back(node).members) member.node += root->second;
      for (const Pointer& inner : object->pointers) pointers.push_back({inner.node + root->second, inner.object});
    }
    return nodes;
  }

  Release release_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> open_;
};

}  // namespace

Result<std::string> release_text(const Registries& registries) { return ReleaseWriter().write(registries); }

Result<Release> parse_release(std::string_view text) { return ReleaseParser().parse(text); }

}  // namespace ecsnap::detail
