// Files whose one component asks for much, and the types that they are aimed at.
#include "forge.hpp"

namespace ecsnap::crafted {
namespace {

/// Takes a value of any type from a keyed pool.
template <class T>
struct Keyed {
  T v{};
  void serialize(Serializer& s) { s("v", v); }
};
template <class T>
struct Packed {
  T v{};
};
template <class T>
ECSNAP_FIELDS(Packed<T>, v);

struct Link {
  std::shared_ptr<Link> v;
};
ECSNAP_FIELDS(Link, v);

struct Boxed {
  std::unique_ptr<Boxed> v;
};
ECSNAP_FIELDS(Boxed, v);

struct Branch {
  Packed<std::uint8_t> leaf;
  std::vector<Branch> v;
};
ECSNAP_FIELDS(Branch, leaf, v);

struct Tree {
  int absent = 0;
  std::unique_ptr<Tree> v;
  void serialize(Serializer& s) {
    s("absent", absent);
    s("v", v);
  }
};

struct Pages {
  std::vector<std::array<char, 4096>> pages;
};
struct PagesFormatter final : BinaryComponentFormatter<Pages> {
  void write(const Pages& value, ISnapshotBackend& out) const override {
    out.write_count(value.pages.size());
    out.charge(value.pages.size(), 4096);
  }
  Pages read(ISnapshotBackend& in) const override {
    Pages value;
    if (const std::size_t count = in.read_count(0); in.charge(count, 4096)) value.pages.resize(count);
    return value;
  }
};

// The same buckets on every standard library.
struct Clumsy {
  std::size_t operator()(std::uint32_t key) const noexcept { return key % 512; }
};

using Nodes = std::vector<Schema::Node>;
using Queue = std::deque<std::uint8_t>;
constexpr std::uint64_t object = 16;
constexpr std::uint64_t list = 20;

/// `Packed<list>`, whose item is node 2.
std::string packed_list(std::string id, const Nodes& item, std::size_t count, const Lanes& items) {
  Nodes nodes = {{Kind::structure, {{"v", 1}}}, holding(Kind::list, 2)};
  nodes.insert(nodes.end(), item.begin(), item.end());
  return one_row(std::move(id), nodes, {items.keys, varints({count}) + items.shape, {}, items.side});
}

/// `Keyed<T>`, with key 1 for its member.
std::string keyed(std::string id, const Lanes& value) {
  return one_row(std::move(id), {{Kind::keyed}},
                 {sized("v") + value.keys, varints({object, 1}) + value.shape + '\0', {}, value.side});
}

std::string numbers(std::string id, std::size_t count, std::size_t step) {
  return packed_list(std::move(id), {{Kind::u32}}, count,
                     {.side = joined(count, [&](std::size_t i) { return u32(i * step); })});
}

std::string links(std::size_t count, std::size_t last) {
  Forge forge{
      .pools = {{{.id = "link", .schema = schema_of({{Kind::structure, {{"v", 1}}}, {Kind::shared}}), .rows = 1},
                 {.fixed = u32(1)}}}};
  const Lanes row{sized("") + sized("v"), varints({object, 1, object, 2, 13, 0, 0})};
  for (std::size_t i = 1; i <= count; ++i) forge.shared.emplace_back(row).side = u32(i == count ? last : i + 1);
  return forge.bytes();
}

std::string wrappers(std::size_t count) {
  Nodes nodes = {holding(Kind::array, 1, static_cast<std::uint32_t>(count))};
  for (std::uint32_t i = 2; i < 64; ++i) nodes.push_back({Kind::structure, {{"v", i}}});
  nodes.push_back({Kind::boolean});
  return one_row("unknown", nodes, {.fixed = std::string(count, '\0')});
}

std::string bool_trees(std::size_t count) {
  Nodes nodes = {holding(Kind::array, 1, static_cast<std::uint32_t>(count / 256))};
  for (std::uint32_t i = 2; i < 10; ++i) nodes.push_back({Kind::tuple, {{"", i}, {"", i}}});
  nodes.push_back({Kind::boolean});
  return one_row("unknown", nodes, {.fixed = std::string(count / 256 * 256, '\0')});
}

// Each level of a recursive type has a node of its own, and all of them hold one wide struct.
std::string wide_plans(std::size_t count) {
  const auto levels = static_cast<std::uint32_t>(std::min<std::size_t>(count, 8000));
  Nodes nodes;
  for (std::uint32_t i = 0; i < levels; ++i) {
    nodes.push_back({Kind::structure, {{"leaf", 2 * levels}, {"v", 2 * i + 1}}});
    nodes.push_back(holding(Kind::list, (2 * i + 2) % (2 * levels)));
  }
  nodes.emplace_back();
  for (std::size_t i = 0; i < count; ++i) nodes.back().members.push_back({numbered(i), 2 * levels + 1});
  nodes.push_back({Kind::string});
  return one_row("branch", nodes, {.shape = std::string(count + 1, '\0')});
}

std::string enumerators(std::size_t count) {
  Schema::Node names = holding(Kind::enumeration, 4);
  for (std::size_t i = 0; i < count / 10; ++i) names.enumerators.push_back({numbered(i), 1});
  return packed_list("converted", {{Kind::structure, {{"v", 3}}}, names, {Kind::u8}}, count,
                     {.side = std::string(count, '\0')});
}

std::string long_keys(std::size_t count) {
  const std::string keys = joined(100, [](std::size_t i) { return sized(std::string(1000, 'k') + numbered(i)); });
  const std::string members = joined(100, [](std::size_t i) { return varints({i + 2, 0}); });
  return keyed("fields", {keys, varints({object}) + times(count / 100 + 1, members) + '\0'});
}

std::string many_keys(std::size_t count) {
  return keyed("fields", {joined(count, [](std::size_t i) { return sized(numbered(i)); }),
                          varints({object}) + joined(count, [](std::size_t i) {
                            return varints({i + 2, 0});
                          }) + '\0'});
}

// Every level asks for a key that is not there, and so passes over all that is below it.
std::string rescans(std::size_t count) {
  const std::string bottom = varints({object, 2, list, count}) + std::string(count + 1, '\0');
  return keyed("tree", {sized("w"), times(60, varints({object, 1})) + bottom + std::string(60, '\0')});
}

}  // namespace

void register_targets(Snapshotter& snap) {
  ComponentRegistry& all = snap.components();
  all.add<Link, Boxed, Branch, Tree>("link", "boxed", "branch", "tree");
  all.add<Pages>("pages", std::make_unique<PagesFormatter>());
  all.add<Packed<std::vector<Queue>>>("deques");
  all.add<Packed<std::vector<std::optional<Queue>>>>("optionals");
  all.add<Packed<std::vector<Keyed<Queue>>>>("members");
  all.add<Packed<std::vector<Keyed<std::uint8_t>>>>("converted");
  all.add<Packed<std::vector<std::string>>>("strings");
  all.add<Packed<std::vector<Entity>>>("entities");
  all.add<Packed<std::vector<std::linear_congruential_engine<std::uint64_t, 48'271, 0, 2'147'483'647>>>>("engines");
  all.add<Packed<std::unordered_set<std::uint32_t>>>("set");
  all.add<Packed<std::unordered_multiset<std::uint32_t, Clumsy>>>("multiset");
  all.add<Keyed<std::vector<float>>>("floats");
  all.add<Keyed<Packed<std::uint8_t>>>("fields");
}

std::vector<Recipe> value_recipes() {
  using N = std::size_t;
  const auto zeros = [](N n) { return std::string(n, '\0'); };
  const Nodes queue = {holding(Kind::list, 3), {Kind::u8}};
  const Nodes optional_queue = {holding(Kind::optional, 3), holding(Kind::list, 4), {Kind::u8}};
  const Nodes chain = {{Kind::structure, {{"v", 1}}}, holding(Kind::optional, 0)};
  const Nodes words = {holding(Kind::list, 3), {Kind::u64}};
  const Nodes hollow = {{Kind::structure, {{"w", 3}}}, holding(Kind::array, 4, 0xFFFF'FFFF), {}};
  // clang-format off
  return {
      {"empty-items", SIZE_MAX / 16 + 1, [](N n) { return packed_list("strings", {{}}, n, {}); }},
      {"empty-arrays", 1, [=](N n) { return packed_list("converted", hollow, n, {}); }},
      {"deques", 1'000'000, [=](N n) { return packed_list("deques", queue, n, {.shape = zeros(n)}); }},
      {"optional-deques", 1'000'000,
       [=](N n) { return packed_list("optionals", optional_queue, n, {.shape = times(n, varints({1, 0}))}); }},
      {"keyed-deques", 1'500'000,
       [](N n) { return packed_list("members", {{Kind::keyed}}, n, {.shape = times(n, varints({object, 0}))}); }},
      {"hand-written", 1'000'000,
       [](N n) { return one_row("pages", {{Kind::opaque}}, {.shape = varints({4, 0}), .side = u32(n)}); }},
      {"strings", 2'000'000,
       [=](N n) { return packed_list("strings", {{Kind::string}}, n, {.shape = times(n, "\6"), .side = zeros(6 * n)}); }},
      {"unique-chain", 1'000'000, [=](N n) { return one_row("boxed", chain, {.shape = times(n, "\1") + '\0'}); }},
      {"shared-chain", 250'000, [](N n) { return links(n, 0); }},
      {"shared-ring", 250'000, [](N n) { return links(n, 1); }},
      {"wrappers", 11'900'000, wrappers},
      {"bool-trees", 11'900'000, bool_trees},
      {"wide-plans", 200'000, wide_plans},
      {"enumerators", 1'000'000, enumerators},
      {"long-keys", 5'900'000, long_keys},
      {"many-keys", 500'000, many_keys},
      {"nulls", 11'900'000, [=](N n) { return keyed("unknown", {.shape = varints({list, n}) + zeros(n)}); }},
      {"empty-objects", 5'900'000,
       [](N n) { return keyed("unknown", {.shape = varints({list, n}) + times(n, varints({object, 0}))}); }},
      {"repeated-fields", 3'950'000,
       [=](N n) { return keyed("fields", {{}, varints({object}) + times(n, "\1\3") + '\0', {}, zeros(n)}); }},
      {"rescans", 11'900'000, rescans},
      {"decimals", 2'000'000,
       [](N n) {
         return keyed("floats", {{}, varints({list, n}) + times(n, varints({32})), {}, times(n, varints({246'913'578, 89}))});
       }},
      {"hash-set", 2'000'000, [](N n) { return numbers("set", n, 7); }},
      {"long-buckets", 500'000, [](N n) { return numbers("multiset", n, 1); }},
      {"one-bucket", 500'000, [](N n) { return numbers("multiset", n, 512); }},
      {"engines", 1'000'000,
       [=](N n) { return packed_list("engines", words, n, {.shape = times(n, "\1"), .side = times(n, u32(7) + u32(0))}); }},
      {"dead-references", 1'480'000,
       [](N n) {
         return packed_list("entities", {{Kind::entity}}, n, {.side = joined(n, [](N i) { return u32(i + 1) + u32(0); })});
       }},
  };
  // clang-format on
}

}  // namespace ecsnap::crafted
