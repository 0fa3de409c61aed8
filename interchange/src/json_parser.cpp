// The tree holds one entity at a time: each goes to the handler as soon as it is whole, and is then dropped. Among
// values, the items of a long list are folded as they come, so that no tree is ever large for a list's sake.
#include "json_parser.hpp"

#include <algorithm>
#include <set>

#include "folded_list.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"
#include "json_syntax_error.hpp"

namespace ecsnap::detail {
namespace {

using Token = JsonLexer::Token;

// The memory of a node, with the room that its vector may leave, and the steps of making and using one.
constexpr std::uint64_t node_cost = 224;
constexpr std::uint64_t node_work = 64;
// A list folds its items when they have come to cost this much.
constexpr std::uint64_t page_cost = std::uint64_t{256} << 10;

class TreeBuilder {
 public:
  TreeBuilder(JsonLexer& lexer, Budget& budget, const EntityHandler& handler) noexcept
      : lexer_(lexer), budget_(budget), handler_(handler) {}

  /// Reads the whole text, whose first token is `token`. It keeps its own stack, so any depth is safe.
  bool parse(Token token) {
    for (Json* node = &root;;) {
      if (!begin_value(token, *node)) return false;
      bool first = node->type >= Json::Type::array;
      if (!first && !end_value()) return false;
      for (token = lexer_.next(); !open_.empty() && token == open_.back().closer; token = lexer_.next()) {
        if (!close() || !end_value()) return false;
        first = false;
      }
      if (open_.empty()) return token == Token::end || unexpected(token, Token::end);
      if (!first) {
        if (token != Token::comma) return unexpected(token, open_.back().closer);
        token = lexer_.next();
      }
      node = add_part(token);
      if (node == nullptr) return false;
    }
  }

  /// After a failure, its cause.
  [[nodiscard]] const Error& error() const { return error_.value(); }

  Json root;

 private:
  /// What the tree costs.
  struct Held {
    std::uint64_t nodes = 0;  ///< With the largest page of each folded list, which will be unfolded.
    std::uint64_t pages = 0;
  };
  /// A list or an object whose end is still to come.
  struct Open {
    Json* node;  ///< Only the innermost gains parts, so none of them moves.
    Token closer;
    bool holds_entities;
    Held before;  ///< Before its first part.
    std::uint64_t largest_page = 0;
  };

  bool stop(Error cause) {
    error_ = std::move(cause);
    return false;
  }
  bool stop_at_line(const Error& cause) { return stop(cause.within(concat("line ", lexer_.line()))); }
  bool unexpected(Token found, std::optional<Token> expected) { return stop(syntax_error(lexer_, found, expected)); }

  // Of a member, it reads the key and the colon, and leaves the first token of the value in `token`.
  Json* add_part(Token& token) {
    Json& whole = *open_.back().node;
    Json& part = whole.items.emplace_back();
    if (whole.type == Json::Type::array) return &part;
    if (token != Token::string) {
      unexpected(token, Token::string);
      return nullptr;
    }
    part.key.append(lexer_.text());
    if (const Token colon = lexer_.next(); colon != Token::colon) {
      unexpected(colon, Token::colon);
      return nullptr;
    }
    token = lexer_.next();
    return &part;
  }

  bool begin_value(Token token, Json& node) {
    switch (token) {
      case Token::null: return charge(node);
      case Token::boolean: return leaf(Json::Type::boolean, node);
      case Token::string: return leaf(Json::Type::string, node);
      case Token::number:
        if (!lexer_.may_overflow() || fits_double(lexer_.text())) return leaf(Json::Type::number, node);
        return stop(lexer_.error_at_token(ErrorCode::corrupt,
                                          concat("the number ", quote(lexer_.text()), " does not fit a double")));
      case Token::open_list: return open(Json::Type::array, Token::close_list, node);
      case Token::open_object: return open(Json::Type::object, Token::close_object, node);
      default: return unexpected(token, std::nullopt);
    }
  }

  bool leaf(Json::Type type, Json& node) {
    node.type = type;
    lexer_.give_text(node.text);
    return charge(node);
  }

  bool charge(Json& node) {
    node.line = lexer_.line();
    held_.nodes += node_cost + node.text.size() + node.key.size();
    const std::uint64_t all = held_.nodes + held_.pages;
    if (all > budget_.left(Cost::memory_bytes)) return stop_at_line(budget_.refusal(Cost::memory_bytes, all));
    return budget_.take(Cost::work, node_work) || stop_at_line(budget_.refusal(Cost::work, node_work));
  }

  bool open(Json::Type type, Token closer, Json& node) {
    if (open_.size() >= deepest_json(budget_.limits())) return stop_at_line(budget_.depth_refusal());
    node.type = type;
    if (!charge(node)) return false;
    const bool entities = type == Json::Type::array && handler_ && open_.size() == world_member_depth() &&
                          same_letters(node.key, "entities");
    open_.push_back({&node, closer, entities, held_});
    if (!spare_.empty()) {
      node.items = std::move(spare_.back());
      spare_.pop_back();
    }
    return true;
  }

  bool close() {
    Json& node = *open_.back().node;
    if (node.folded && !node.items.empty()) fold(open_.back());
    if (node.folded) node.items = std::vector<Json>();
    open_.pop_back();
    const Json* again = node.type == Json::Type::object ? repeated_member(node) : nullptr;
    return again == nullptr || stop(refuse(*again, "the key ", quote(again->key), " is repeated").value());
  }

  bool end_value() {
    if (open_.empty()) return true;
    Open& whole = open_.back();
    if (whole.holds_entities) return hand_over(whole);
    if (unfolded_cost(whole) >= page_cost && may_fold(*whole.node)) fold(whole);
    return true;
  }

  bool hand_over(const Open& entities) {
    const std::size_t world = open_.size() == 2 ? 0 : open_[1].node->items.size() - 1;
    Json& entity = entities.node->items.back();
    if (const Result<void> taken = handler_(root, *open_[open_.size() - 2].node, world, entity); !taken)
      return stop(taken.error());
    recycle(entity);
    entities.node->items.clear();
    held_ = entities.before;
    return true;
  }

  // Keeps a few small vectors, so that the next entity allocates none.
  void recycle(Json& node) {
    constexpr std::size_t most_vectors = 64;
    constexpr std::size_t most_items = 16;
    for (auto part = node.items.rbegin(); part != node.items.rend(); ++part)
      if (part->items.capacity() != 0) recycle(*part);
    if (spare_.size() == most_vectors || node.items.capacity() > most_items) return;
    node.items.clear();
    spare_.push_back(std::move(node.items));
  }

  // How many lists and objects are around the members of a world, at the place that the text has come to.
  [[nodiscard]] std::size_t world_member_depth() const noexcept {
    const Json* member = open_.size() > 1 ? open_[1].node : nullptr;
    return member != nullptr && member->type == Json::Type::array && same_letters(member->key, "worlds") ? 3 : 1;
  }

  // Only values are read in a way that allows for it.
  [[nodiscard]] bool may_fold(const Json& list) const noexcept {
    const std::size_t depth = world_member_depth();
    if (!handler_ || list.type != Json::Type::array || open_.size() <= depth) return false;
    if (!list.folded && list.items.size() < FoldedList::shortest) return false;
    const std::string_view member = open_[depth].node->key;
    return open_[depth].holds_entities || same_letters(member, "resources") || same_letters(member, "sharedObjects");
  }

  [[nodiscard]] std::uint64_t unfolded_cost(const Open& list) const noexcept {
    return held_.nodes - list.before.nodes - list.largest_page;
  }

  void fold(Open& list) {
    Json& node = *list.node;
    if (!node.folded) node.folded = std::make_shared<FoldedList>();
    held_.pages += node.folded->add_page(node.items);
    node.items.clear();
    list.largest_page = std::max(list.largest_page, unfolded_cost(list));
    held_.nodes = list.before.nodes + list.largest_page;
  }

  JsonLexer& lexer_;
  Budget& budget_;
  const EntityHandler& handler_;
  std::vector<Open> open_;
  std::vector<std::vector<Json>> spare_;
  Held held_;
  std::optional<Error> error_;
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
  JsonLexer lexer(in, budget, progress);
  const Token first = lexer.next();
  if (first == Token::end && !lexer.error() && lexer.is_empty()) return fail(ErrorCode::empty, "it is empty");
  TreeBuilder builder(lexer, budget, handler);
  const bool parsed = builder.parse(first);
  if (const auto& error = lexer.error(); error && lexer.exhausted()) return failure(*error);
  if (!parsed) return failure(builder.error());
  return std::move(builder.root);
}

Result<Json> parse_json(std::string_view text, const Limits& limits) {
  MemoryBackend in(bytes_of(text));
  Budget budget(limits);
  return parse_json(in, budget, {}, {});
}

}  // namespace ecsnap::detail
