#include "report.hpp"

#include <cstdio>
#include <utility>

namespace bench {
namespace {

void print_label(const std::string& row, const char* label) { std::printf("%-26s%-10s", row.c_str(), label); }

void print_number(std::optional<double> value) {
  if (value) {
    std::printf("%10.*f", *value < 10 ? 3 : 1, *value);
  } else {
    std::printf("%10s", "-");
  }
}

}  // namespace

void Report::begin_section(std::string title) { title_ = std::move(title); }

void Report::add_comparison(const std::string& row, const Comparison& comparison, const Targets& targets) {
  const auto of = [](const std::optional<Figures>& side, double Figures::*figure) {
    return side ? std::optional((*side).*figure) : std::nullopt;
  };
  const auto& [ours, peer] = comparison;
  add_ratio(row, "save ms", of(ours, &Figures::save_ms), of(peer, &Figures::save_ms), targets.save);
  add_ratio("", "load ms", of(ours, &Figures::load_ms), of(peer, &Figures::load_ms), targets.load);
  add_ratio("", "size MB", of(ours, &Figures::megabytes), of(peer, &Figures::megabytes), targets.size);
  if (ours && peer) {
    ratios_.push_back(
        {row, {ours->save_ms / peer->save_ms, ours->load_ms / peer->load_ms, ours->megabytes / peer->megabytes}});
  }
}

void Report::add_ratio(const std::string& row, const char* label, std::optional<double> ours,
                       std::optional<double> peer, std::optional<double> target) {
  begin_row({"ecsnap", "peer", "ratio", "target"});
  print_label(row, label);
  print_number(ours);
  print_number(peer);
  if (ours && peer) {
    print_number(*ours / *peer);
    if (target) print_verdict(*ours / *peer, *target);
  }
  std::printf("\n");
  std::fflush(stdout);
}

void Report::add_figure(const std::string& row, const char* label, double value, double target) {
  begin_row({"ecsnap", "target"});
  print_label(row, label);
  print_number(value);
  print_verdict(value, target);
  std::printf("\n");
  std::fflush(stdout);
}

void Report::add_worst_case(const std::string& row, const char* call, double seconds, double megabytes, double target) {
  begin_row({"", "peak MB", "CPU s", "target"});
  std::printf("%-30s%-14s", row.c_str(), call);
  print_number(megabytes);
  print_number(seconds);
  print_verdict(seconds, target);
  std::printf("\n");
  std::fflush(stdout);
}

void Report::add_skipped(const std::string& row, const std::string& reason) {
  ++rows_;
  std::printf("\nSkipped %s: %s\n", row.c_str(), reason.c_str());
}

void Report::print_summary() const { std::printf("\nTargets: %zu met, %zu missed.\n", met_, missed_); }

void Report::begin_row(std::initializer_list<const char*> columns) {
  ++rows_;
  if (!title_) return;
  std::printf("\n%s\n", title_->c_str());
  title_.reset();
  print_label("", "");
  for (const char* column : columns) std::printf("%10s", column);
  std::printf("\n");
}

void Report::print_verdict(double value, double target) {
  const bool met = value <= target;
  ++(met ? met_ : missed_);
  std::printf("%10g  %s", target, met ? "met" : "MISSED");
}

}  // namespace bench
