// One case for each assumption of formatters/detail/abi.hpp.
#include <ecsnap/formatters/detail/abi.hpp>
#include <iterator>
#include <random>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace abi = detail::abi;

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const { return 0; }
};
struct Square final : Shape {
  [[nodiscard]] int sides() const override { return 4; }
};

std::size_t distance(const void* whole, const void* part) {
  return static_cast<std::size_t>(static_cast<const std::byte*>(part) - static_cast<const std::byte*>(whole));
}

TEST_CASE("The first word of a polymorphic object tells its class") {
  const Square first;
  const Square second;
  const Shape plain;
  CHECK(abi::vtable_of(static_cast<const Shape*>(&first)) == abi::vtable_of(&second));
  CHECK(abi::vtable_of(&first) != abi::vtable_of(&plain));
}

TEST_CASE("The parts of an object that was never made lie where those of a real one do") {
  struct Both : Label, Position {
    std::tuple<char, double> rest;
  };
  const abi::Unmade<Both> unmade;
  const Both made{};
  CHECK(unmade.offset_of(static_cast<Position*>(&unmade.object())) ==
        distance(&made, static_cast<const Position*>(&made)));
  CHECK(unmade.offset_of(&std::get<0>(unmade.object().rest)) == distance(&made, &std::get<0>(made.rest)));
}

TEST_CASE("A map's item is laid out like a pair whose key is not const") {
  const std::pair<const char, std::string> item;
  const abi::MapItem<char, std::string>::type pair;
  CHECK(distance(&item, &item.first) == distance(&pair, &pair.first));
  CHECK(distance(&item, &item.second) == distance(&pair, &pair.second));
}

TEST_CASE("An object's link to its owner can be taken out and put back as bytes") {
  struct Linked : std::enable_shared_from_this<Linked> {};
  const auto object = std::make_shared<Linked>();
  void* const link = abi::owner_link_of(object.get());
  std::array<std::byte, sizeof(std::weak_ptr<void>)> kept{};
  std::memcpy(kept.data(), link, kept.size());
  std::memset(link, 0, kept.size());
  CHECK(object->weak_from_this().expired());
  std::memcpy(link, kept.data(), kept.size());
  CHECK(object->shared_from_this() == object);
}

TEST_CASE("A Mersenne twister's position is in its text or in its last member") {
  std::mt19937 engine(1);
  engine.discard(5);
  std::stringstream text;
  text << engine;
  const std::vector<std::uint64_t> words(std::istream_iterator<std::uint64_t>(text), {});
  CHECK((words.size() > std::mt19937::state_size ? words.back() : abi::unprinted_position(engine)) == 5);
}

}  // namespace
}  // namespace ecsnap::test
