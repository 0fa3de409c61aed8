#include <sstream>

#include "formatters/carry.hpp"

namespace ecsnap::test {
namespace {

enum class Gait : std::int8_t { back = -1, walk, run };
ECSNAP_ENUM(Gait, back, walk, run);

/// Makes a value of any supported type, and writes one out as numbers, so that no type needs an `==`.
class Values {
 public:
  explicit Values(std::uint64_t seed) : random_(seed) {}

  template <class T>
  T make() {
    T value{};
    fill(value);
    return value;
  }

  template <class T>
  static std::string show(const T& value) {
    std::string text = "(";
    if constexpr (
        std::is_trivially_copyable_v<T> &&
        (std::is_scalar_v<T> || std::has_unique_object_representations_v<T>)&&!requires { value.index(); } &&
        !requires { value.has_value(); }) {
      for (const unsigned char byte : std::bit_cast<std::array<unsigned char, sizeof(T)>>(value))
        text += std::to_string(byte) + " ";
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      text += "none";
    } else if constexpr (requires { typename T::period; }) {
      text += show(value.count());
    } else if constexpr (requires { value.index(); }) {
      text += std::to_string(value.index()) + std::visit([](const auto& held) { return show(held); }, value);
    } else if constexpr (requires { *value; }) {
      if (value) text += show(*value);
    } else if constexpr (requires { typename T::container_type; }) {
      for (T rest = value; !rest.empty(); rest.pop()) {
        if constexpr (requires { rest.top(); }) text += show(rest.top());
        if constexpr (requires { rest.front(); }) text += show(rest.front());
      }
    } else if constexpr (requires { value.begin(); }) {
      std::vector<std::string> items;
      items.reserve(value.size());
      for (const typename T::value_type& item : value) items.push_back(show(item));
      if constexpr (requires { typename T::hasher; }) std::sort(items.begin(), items.end());
      for (const std::string& item : items) text += item;
    } else {
      std::apply([&](const auto&... parts) { ((text += show(parts)), ...); }, value);
    }
    return text + ")";
  }

 private:
  template <class T>
  void fill(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = random_.one_in(2);
    } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, Entity>) {
      // Any bits, NaNs among them; or few, so that keys repeat and enumerators have names.
      const std::uint64_t bits = random_.one_in(2) ? random_.next() : random_.below(3);
      std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    } else if constexpr (requires { value.flip(0); }) {
      for (std::size_t i = 0; i < value.size(); ++i) value[i] = random_.one_in(2);
    } else if constexpr (requires { value.time_since_epoch(); }) {
      value = T(make<typename T::duration>());
    } else if constexpr (requires { typename T::period; }) {
      value = T(make<typename T::rep>());
    } else if constexpr (requires { value.index(); }) {
      choose(value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (requires { value.has_value(); }) {
      if (!random_.one_in(3)) fill(value.emplace());
    } else if constexpr (requires { typename T::element_type; }) {
      if (!random_.one_in(3)) value = std::make_unique<typename T::element_type>(make<typename T::element_type>());
    } else if constexpr (
        requires {
          value.size();
          typename std::tuple_size<T>::type;
        } ||
        !requires { value.size(); }) {
      if constexpr (!std::is_same_v<T, std::monostate>) std::apply([&](auto&... parts) { (fill(parts), ...); }, value);
    } else {
      for (std::uint32_t left = random_.below(5); left != 0; --left) add(value);
    }
  }
  template <class T>
  void add(T& list) {
    if constexpr (requires { typename T::mapped_type; }) {
      list.insert(make<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else if constexpr (requires { typename T::container_type; }) {
      list.push(make<typename T::value_type>());
    } else {
      list.insert(list.end(), make<typename T::value_type>());
    }
  }
  template <class T, std::size_t... Index>
  void choose(T& variant, std::index_sequence<Index...> /*all*/) {
    const std::size_t chosen = random_.below(sizeof...(Index));
    ((Index == chosen ? fill(variant.template emplace<Index>()) : void()), ...);
  }

  Random random_;
};

using Numbers = std::tuple<bool, char, std::int8_t, std::uint16_t, std::int32_t, std::uint64_t, float, double, Gait,
                           std::byte, Entity, std::bitset<5>, std::bitset<130>, std::chrono::duration<float>,
                           std::chrono::system_clock::time_point>;
using Sequences = std::tuple<std::vector<bool>, std::vector<Entity>, std::deque<std::string>, std::list<Gait>,
                             std::array<std::vector<double>, 2>, std::queue<std::u16string>, std::stack<int>,
                             std::priority_queue<int>>;
using Tables = std::tuple<std::map<std::string, std::unique_ptr<std::set<int>>>, std::multimap<char, Gait>,
                          std::multiset<char>, std::unordered_map<int, std::unordered_set<std::string>>,
                          std::unordered_multimap<char, int>, std::unordered_multiset<char>>;
using Choices = std::tuple<std::optional<std::optional<int>>, std::unique_ptr<std::optional<bool>>,
                           std::vector<std::variant<std::monostate, int, int, std::pair<std::string, Entity>>>,
                           std::shared_ptr<std::vector<std::shared_ptr<std::string>>>>;

template <class T>
void check_generated() {
  constexpr std::uint64_t rows = 200;
  Snapshotter snap;
  snap.components().add<T, AsKeyed<T>>("described", "keyed");
  World world;
  for (std::uint64_t seed = 0; seed < rows; ++seed) {
    const Entity entity = world.create();
    world.add(entity, Values(seed).make<T>());
    world.add(entity, AsKeyed<T>{Values(seed).make<T>()});
  }
  MemoryBackend file;
  REQUIRE_OK(snap.save(world, file));
  World loaded;
  REQUIRE_OK(snap.load(loaded, MemoryBackend{file.bytes()}));
  for (std::uint32_t seed = 0; seed < rows; ++seed) {
    CAPTURE(seed);
    const std::string expected = Values::show(Values(seed).make<T>());
    REQUIRE(Values::show(*loaded.get<T>({seed, 0})) == expected);
    REQUIRE(Values::show(loaded.get<AsKeyed<T>>({seed, 0})->value) == expected);
  }
  MemoryBackend again;
  REQUIRE_OK(snap.save(loaded, again));
  REQUIRE(std::ranges::equal(again.bytes(), file.bytes()));
}

TEST_CASE("generated values come back in the described and the keyed form") {
  SECTION("numbers") { check_generated<Numbers>(); }
  SECTION("sequences") { check_generated<Sequences>(); }
  SECTION("tables") { check_generated<Tables>(); }
  SECTION("choices") { check_generated<Choices>(); }
}

TEST_CASE("an unordered container gives the same bytes in any order") {
  using Table = std::unordered_map<int, std::unordered_set<std::string>>;
  Table forward;
  Table backward(1000);
  for (int i = 0; i < 200; ++i) {
    forward[i % 20 - 5].insert(std::to_string(i));
    backward[(199 - i) % 20 - 5].insert(std::to_string(199 - i));
  }
  REQUIRE(forward.begin()->first != backward.begin()->first);
  REQUIRE((must(file_of(forward)) == must(file_of(backward))));
  REQUIRE((must(file_of(AsKeyed<Table>{forward})) == must(file_of(AsKeyed<Table>{backward}))));
}

TEST_CASE("ties in a priority queue keep their order") {
  struct Later {
    bool operator()(const Item& a, const Item& b) const { return a.count > b.count; }
  };
  std::priority_queue<Item, std::vector<Item>, Later> queue;
  for (std::uint32_t id = 0; id < 100; ++id) queue.push({id, static_cast<std::uint16_t>(id * 7 % 3), false});
  auto loaded = carried(queue);
  REQUIRE(loaded.size() == 100);
  for (; !queue.empty(); queue.pop(), loaded.pop()) REQUIRE(loaded.top().id == queue.top().id);
}

TEST_CASE("every engine continues its sequence") {
  using Engines = std::tuple<std::minstd_rand, std::mt19937, std::mt19937_64, std::ranlux24, std::ranlux48_base,
                             std::knuth_b, std::independent_bits_engine<std::mt19937, 7, unsigned>>;
  const int drawn = GENERATE(0, 1, 23, 312, 623, 624, 625, 1500);
  Engines engines;
  std::apply([&](auto&... each) { (each.discard(drawn), ...); }, engines);
  Engines loaded = carried(engines);
  const auto draw = [](auto&... each) { return std::array<std::uint64_t, sizeof...(each)>{each()...}; };
  REQUIRE((must(file_of(loaded)) == must(file_of(engines))));
  bool same = true;
  for (int i = 0; i < 1300; ++i) same &= std::apply(draw, loaded) == std::apply(draw, engines);
  REQUIRE(same);
}

using Words = std::vector<std::uint64_t>;

template <class Engine>
Words words_after(unsigned drawn) {
  Engine engine;
  engine.discard(drawn);
  return must(value_of<Words>(must(file_of(engine))));
}

TEST_CASE("an engine is stored as the words that the C++ standard defines") {
  REQUIRE(words_after<std::minstd_rand>(10000) == Words{399268537});

  // The seeding recurrence from 5489. The low bits of the first word play no part.
  const Words twister = words_after<std::mt19937>(5);
  REQUIRE(twister.size() == 625);
  REQUIRE(Words{twister[0] >> 31, twister[1], twister[2], twister[623], twister[624]} ==
          Words{0, 1301868182, 2938499221, 79981964, 5});
  REQUIRE(words_after<std::mt19937>(0)[0] == 5489);
  REQUIRE(words_after<std::mt19937>(629)[1] == words_after<std::mt19937>(624)[1]);

  // The last 24 results, oldest first, and the carry.
  const Words carrying = words_after<std::ranlux24_base>(10000);
  REQUIRE(carrying.size() == 25);
  REQUIRE(carrying[23] == 7937952);

  REQUIRE_ERROR(value_of<std::mt19937>(must(file_of(Words(625)))), ErrorCode::incompatible, "random engine");
  REQUIRE_ERROR(value_of<std::minstd_rand>(must(file_of(Words{0}))), ErrorCode::incompatible, "random engine");
}

// Each number of the text in turn is made 0, negative, large or tiny.
template <class Distribution>
int refusals_of() {
  using Stored = detail::Standard<Distribution>;
  Distribution used;
  std::minstd_rand engine;
  (void)used(engine);
  const std::string text = Stored::save(used);
  REQUIRE(must(Stored::load(text)) == used);
  int refused = 0;
  for (std::size_t start = 0; start != std::string::npos; start = text.find_first_not_of(' ', text.find(' ', start))) {
    for (const char* number : {"0", "-1", "7", "1e-45"})
      refused += Stored::load(std::string(text).replace(start, text.find(' ', start) - start, number)) ? 0 : 1;
  }
  return refused;
}

TEST_CASE("no text of a distribution trips the standard library's assertions") {
  const std::array refused{
      refusals_of<std::bernoulli_distribution>(),           refusals_of<std::uniform_int_distribution<unsigned>>(),
      refusals_of<std::uniform_real_distribution<float>>(), refusals_of<std::binomial_distribution<>>(),
      refusals_of<std::negative_binomial_distribution<>>(), refusals_of<std::geometric_distribution<>>(),
      refusals_of<std::poisson_distribution<>>(),           refusals_of<std::exponential_distribution<float>>(),
      refusals_of<std::gamma_distribution<float>>(),        refusals_of<std::normal_distribution<float>>(),
      refusals_of<std::lognormal_distribution<float>>(),    refusals_of<std::chi_squared_distribution<float>>(),
      refusals_of<std::fisher_f_distribution<float>>(),     refusals_of<std::student_t_distribution<float>>(),
      refusals_of<std::cauchy_distribution<float>>(),       refusals_of<std::weibull_distribution<float>>()};
  const auto flat = detail::Standard<std::normal_distribution<>>::load("5 0 0");
#ifdef _GLIBCXX_ASSERTIONS
  REQUIRE(std::count(refused.begin(), refused.end() - 2, 0) == 0);
  REQUIRE_ERROR(flat, ErrorCode::incompatible, "distribution");
#else
  // libc++ reads no subnormal number, in either place.
  float tiny = 0;
  REQUIRE(refused.back() == (std::istringstream("1e-45") >> tiny ? 0 : 2));
  REQUIRE(must(flat).mean() == 5);
#endif
}

TEST_CASE("distributions keep their parameters and their spare values") {
  const std::array bounds{0.0, 1.0, 9.0};
  const std::array weights{1.0, 3.0, 0.0};
  std::tuple all{std::normal_distribution<>(3, 0.1),
                 std::uniform_int_distribution<>(-4, 90),
                 std::exponential_distribution<float>(0.3F),
                 std::poisson_distribution<>(40.5),
                 std::bernoulli_distribution(0.3),
                 std::discrete_distribution<>{1, 2, 5},
                 std::piecewise_constant_distribution<>(bounds.begin(), bounds.end(), weights.begin()),
                 std::piecewise_linear_distribution<>(bounds.begin(), bounds.end(), weights.begin())};
  std::mt19937 engine;
  const auto draw = [&](auto&... each) { return std::vector<double>{static_cast<double>(each(engine))...}; };
  std::apply(draw, all);
  auto loaded = carried(all);
  for (int i = 0; i < 20; ++i) {
    const std::mt19937 before = engine;
    const std::vector<double> expected = std::apply(draw, all);
    engine = before;
    REQUIRE(std::apply(draw, loaded) == expected);
  }
  REQUIRE_ERROR(value_of<std::discrete_distribution<>>(must(file_of(std::vector{2.0, -1.0}))), ErrorCode::incompatible,
                "distribution");
}

}  // namespace
}  // namespace ecsnap::test
