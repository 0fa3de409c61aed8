#include "json_parser.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "json_fields.hpp"
#include "json_syntax_error.hpp"

namespace ecsnap::detail {
namespace {

/// The parser's view of a `JsonInput`.
struct InputIterator {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  char operator*() const noexcept { return input->peek(); }
  InputIterator& operator++() noexcept { return input->advance(), *this; }
  bool operator==(const InputIterator& /*end*/) const { return input->at_end(); }

  JsonInput* input;
};

/// Takes nlohmann-json's events.
class TreeBuilder {
 public:
  TreeBuilder(JsonInput& input, Budget& budget, const EntityHandler& handler) noexcept
      : input_(input), budget_(budget), handler_(handler) {}

  bool null() { return leaf({}); }
  bool boolean(bool value) { return leaf(Json::boolean(value)); }
  // Only text with a minus sign comes here.
  bool number_integer(std::int64_t value) {
    return leaf(value == 0 ? Json{Json::Type::number, "-0"} : Json::number(value));
  }
  bool number_unsigned(std::uint64_t value) { return leaf(Json::number(value)); }
  bool number_float(double /*rounded*/, const std::string& written) {
    Json number{Json::Type::number, written};
    // The parser has put the locale's decimal point there.
    for (char& letter : number.text)
      if ((letter < '0' || letter > '9') && std::string_view("+-eE").find(letter) == std::string_view::npos)
        letter = '.';
    return leaf(std::move(number));
  }
  bool string(std::string& text) { return leaf({Json::Type::string, text}); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& text) { return key_ = text, true; }
  bool start_object(std::size_t /*size*/) { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) { return open(Json::array()); }
  bool end_array() { return open_.pop_back(), finished(); }
  bool end_object() {
    if (const Json* again = repeated_member(*open_.back()))
      return stop(refuse(*again, "the key ", quote(again->key), " is repeated"));
    return end_array();
  }

  bool parse_error(std::size_t /*position*/, const std::string& token, const nlohmann::json::exception& exception) {
    return stop(failure(syntax_error(input_, exception.what(), token)));
  }

  Json root;
  Result<void> outcome;

 private:
  bool stop(Result<void> result) { return (outcome = std::move(result)).has_value(); }

  Json* place(Json value) {
    value.line = input_.line();
    held_ += 2 * sizeof(Json) + value.text.size() + key_.size();
    const bool fits = held_ <= budget_.left(Cost::memory_bytes);
    if (constexpr std::uint64_t steps = 64; !fits || !budget_.take(Cost::work, steps)) {
      const Error error = fits ? budget_.refusal(Cost::work, steps) : budget_.refusal(Cost::memory_bytes, held_);
      stop(failure(error.within(concat("line ", value.line))));
      return nullptr;
    }
    if (open_.empty()) return &(root = std::move(value));
    return &open_.back()->add(std::exchange(key_, {}), std::move(value));
  }

  bool leaf(Json value) { return place(std::move(value)) != nullptr && finished(); }

  bool open(Json container) {
    if (open_.size() >= deepest_json(budget_.limits()))
      return stop(failure(budget_.depth_refusal().within(concat("line ", input_.line()))));
    Json* const placed = place(std::move(container));
    if (placed == nullptr) return false;
    open_.push_back(placed);
    if (in_entities()) held_before_entity_ = held_;
    return true;
  }

  [[nodiscard]] bool in_entities() const noexcept {
    const auto is_list = [&](std::size_t depth, std::string_view name) {
      return open_[depth]->type == Json::Type::array && same_letters(open_[depth]->key, name);
    };
    return handler_ && (open_.size() == 2 || (open_.size() == 4 && is_list(1, "worlds"))) &&
           is_list(open_.size() - 1, "entities");
  }

  bool finished() {
    if (!in_entities()) return true;
    const std::size_t world = open_.size() == 2 ? 0 : open_[1]->items.size() - 1;
    const bool taken = stop(handler_(root, *open_[open_.size() - 2], world, open_.back()->items.back()));
    open_.back()->items.clear();
    held_ = held_before_entity_;
    return taken;
  }

  JsonInput& input_;
  Budget& budget_;
  const EntityHandler& handler_;
  std::vector<Json*> open_;  // Only the last gains items, so none of them moves.
  std::string key_;
  std::uint64_t held_ = 0;
  std::uint64_t held_before_entity_ = 0;
};

}  // namespace

const Json* repeated_member(const Json& object) {
  const std::vector<Json>& members = object.items;
  if (members.size() <= 12) {
    for (auto one = members.begin(); one != members.end(); ++one)
      if (std::ranges::find(members.begin(), one, one->key, &Json::key) != one) return &*one;
    return nullptr;
  }
  std::set<std::string_view> seen;
  const auto again = std::ranges::find_if(members, [&](const Json& one) { return !seen.insert(one.key).second; });
  return again == members.end() ? nullptr : &*again;
}

Result<Json> parse_json(ISnapshotBackend& in, Budget& budget, const Progress& progress, const EntityHandler& handler) {
  JsonInput input(in, budget, progress);
  if (input.at_end() && !input.error() && input.is_empty()) return fail(ErrorCode::empty, "it is empty");
  TreeBuilder builder(input, budget, handler);
  nlohmann::json::sax_parse(InputIterator{&input}, InputIterator{&input}, &builder);
  if (const auto& error = input.error(); error && input.exhausted()) return failure(*error);
  ECSNAP_TRY(std::move(builder.outcome));
  return std::move(builder.root);
}

Result<Json> parse_json(std::string_view text, const Limits& limits) {
  MemoryBackend in(bytes_of(text));
  Budget budget(limits);
  return parse_json(in, budget, {}, {});
}

}  // namespace ecsnap::detail
