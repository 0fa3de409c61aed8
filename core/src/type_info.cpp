#include "ecsnap/core/type_info.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/hints.hpp"

namespace ecsnap {
namespace {

using detail::TypeData;

// Platforms differ in which of these a 64-bit integer is. Of two with the same start, the longer comes first.
constexpr std::pair<std::string_view, Kind> long_integers[] = {
    {"unsigned long long", Kind::u64},
    {"unsigned __int64", Kind::u64},
    {"unsigned long", detail::scalar_kind<unsigned long>()},
    {"long long", Kind::i64},
    {"__int64", Kind::i64},
    {"long", detail::scalar_kind<long>()},
};

std::string with_sized_integers(std::string name) {
  for (const auto& [spelling, kind] : long_integers) {
    for (std::size_t at = 1; (at = name.find(spelling, at)) != std::string::npos; ++at) {
      const bool starts = name[at - 1] == '<' || name[at - 1] == ',' || name[at - 1] == ' ';
      const bool ends = std::string_view(">,[*").find(name[at + spelling.size()]) != std::string_view::npos;
      if (starts && ends) name.replace(at, spelling.size(), to_string(kind));
    }
  }
  return name;
}

class SchemaMaker {
 public:
  // Only named types share a node. Whether two unnamed ones are one C++ type differs between platforms.
  std::uint32_t add(const TypeInfo& type) {
    const TypeData& data = type.data();
    if (data.proxy.save != nullptr) return add(data.item.get());
    if (const auto found = open_.find(&type); found != open_.end()) return found->second;
    const auto index = static_cast<std::uint32_t>(nodes.size());
    nodes.emplace_back();
    open_[&type] = index;

    Schema::Node node{.kind = data.kind, .enumerators = data.enumerators, .hint = data.hint};
    node.count = static_cast<std::uint32_t>(std::min<std::size_t>(data.count, UINT32_MAX));
    for (std::size_t i = 0; i < data.fields.size(); ++i) {
      const Field& field = data.fields[i];
      node.members.push_back({field.name, add(field.type()), field.read_only});
      if (data.kind != Kind::variant) continue;
      node.members.back().name = type.alternative_names()[i];
      node.members.back().hint = detail::TypeInfoAccess::alternative_hints(type)[i];
    }
    if (data.item && data.pointer.get == nullptr) node.members.push_back({{}, add(data.item.get())});
    nodes[index] = std::move(node);
    if (data.kind != Kind::structure && data.kind != Kind::enumeration) open_.erase(&type);
    return index;
  }

  std::vector<Schema::Node> nodes;

 private:
  std::map<const TypeInfo*, std::uint32_t> open_;
};

}  // namespace

std::string TypeInfo::name() const {
  if (!data_.name.empty()) return data_.name;
  if (data_.proxy.save != nullptr) return data_.item.get().name();
  std::string parts = data_.item ? data_.item.get().name() : std::string();
  for (const Field& one : data_.fields) {
    parts += (parts.empty() ? "" : ", ") + (data_.kind == Kind::duration ? one.name : one.type().name());
  }
  if (data_.kind == Kind::array) parts += detail::concat(", ", data_.count);
  return parts.empty() ? std::string(to_string(data_.kind)) : detail::concat(to_string(data_.kind), "<", parts, ">");
}

const Field* TypeInfo::field(std::string_view field_name) const {
  const std::span<const Field> all = fields();
  const auto found = std::ranges::find(all, field_name, &Field::name);
  return found == all.end() ? nullptr : &*found;
}

const TypeInfo* TypeInfo::item() const {
  const detail::TypeRef& reference = stored().data_.item;
  return reference ? &reference.get() : nullptr;
}

Box TypeInfo::make() const {
  if (data_.construct == nullptr) return {};
  return {data_.value, [&](void* at) { data_.construct(*this, at, 1); }};
}

Result<Schema> TypeInfo::schema() const {
  SchemaMaker maker;
  maker.add(*this);
  auto made = Schema::make(std::move(maker.nodes));
  if (made) return made;
  return detail::fail(ErrorCode::conflict, "the type ", name(), " cannot be stored: ", made.error().message());
}

std::string detail::short_name(TypeId type) {
  std::string name;
  std::size_t word = 0;  // Where the scope that is being copied starts.
  int parentheses = 0;   // A function's parameters are part of its scope.
  const std::string full = type.name();
  for (std::size_t i = 0; i < full.size(); ++i) {
    parentheses += full[i] == '(' ? 1 : full[i] == ')' ? -1 : 0;
    if (parentheses != 0) continue;
    if (full.compare(i, 2, "::") == 0) {
      name.resize(word);
      ++i;
    } else {
      name += full[i];
      if (full[i] == '<' || full[i] == ',') word = name.size();
    }
  }
  return with_sized_integers(std::move(name));
}

std::string detail::full_name(const TypeInfo& type) {
  const TypeData& data = type.data();
  if (!data.name.empty()) return with_sized_integers(type.id().name());
  if (data.proxy.save != nullptr || data.kind == Kind::duration || (!data.item && data.fields.empty()))
    return type.name();
  // Compilers differ in which defaulted arguments they spell out, so only the template's name is theirs.
  std::string name = type.id().name();
  name.resize(std::min(name.find_first_of("<["), name.size()));
  name += '<';
  if (data.item) name += full_name(data.item.get());
  for (const Field& part : data.fields) name += concat(name.ends_with('<') ? "" : ",", full_name(part.type()));
  if (data.kind == Kind::array) name += concat(",", data.count);
  return name + '>';
}

void TypeInfo::name_alternatives() const {
  std::call_once(named_, [&] {
    std::map<std::string, int> uses;
    std::map<std::string, int> full_uses;
    const auto numbered = [](std::map<std::string, int>& counts, const std::string& own) {
      const int use = ++counts[own];
      return use == 1 ? own : detail::concat(own, "#", use);
    };
    std::vector<std::string> names;
    for (const Field& alternative : fields()) names.push_back(numbered(uses, alternative.type().name()));
    const auto is_numeric = [](const Field& one) { return one.type().kind() <= Kind::f64; };
    const bool several_numbers = std::ranges::count_if(fields(), is_numeric) > 1;
    std::vector<std::string> hints;
    for (const Field& alternative : fields()) {
      const std::string full = numbered(full_uses, detail::full_name(alternative.type()));
      const bool has_rival = uses[alternative.type().name()] > 1 || (several_numbers && is_numeric(alternative));
      const std::string hint = detail::concat(has_rival ? detail::hint::exactly : detail::hint::type, full);
      hints.push_back(hint.substr(0, detail::longest_key));
    }
    alternative_names_ = std::move(names);
    alternative_hints_ = std::move(hints);
  });
}

std::span<const std::string> TypeInfo::alternative_names() const {
  name_alternatives();
  return alternative_names_;
}

std::span<const std::string> detail::TypeInfoAccess::alternative_hints(const TypeInfo& variant) {
  variant.name_alternatives();
  return variant.alternative_hints_;
}

}  // namespace ecsnap
